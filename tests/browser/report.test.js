// Reports as a reader's browser sees them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { HOSTILE, NAMES, experimentOf } from "./cases.js";

const [DESKTOP, PHONE] = [1280, 390].map((width) => ({ width, height: 900 }));
const folder = mkdtempSync(join(tmpdir(), "ksweep-browser-"));
const ksweep = (...args) => execFileSync(process.env.KSWEEP, [...args, "--quiet"], { stdio: "pipe" });
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Opens a file, and notes every error, dialog and request but for the file itself. */
async function open(path, options = {}) {
  const page = await browser.newPage({ viewport: DESKTOP, ...options });
  const url = pathToFileURL(path).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push("a dialog") && dialog.dismiss());
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  await page.goto(url);
  return { page, faults };
}

/** Asserts that `text` is `value`, rounded to the digits that it shows. */
function assertShows(text, value) {
  if (value === null) return assert.equal(text, "n/a");
  const [, whole, decimals = "", exponent = "0"] = text.replace(/[$,]/g, "").match(/^(-?\d+)(?:\.(\d+))?(?:e(-?\d+))?%?$/);
  const scale = 10 ** Number(exponent) / (text.endsWith("%") ? 100 : 1);
  const gap = Math.abs(Number(`${whole}.${decimals}`) * scale - value);
  assert.ok(gap <= 0.5001 * scale * 10 ** -decimals.length, `${text} is shown for ${value}`);
}

/** In the browser: the labels of visible charts that leave their picture or lie on another label. */
function misplacedLabels() {
  const faults = [];
  for (const chart of document.querySelectorAll("svg.chart")) {
    const frame = chart.getBoundingClientRect();
    if (!frame.width) continue;
    // A font's box is taller than its letters, by an amount that depends on the font.
    const labels = [...chart.querySelectorAll("text")].map((label) => {
      const box = label.getBoundingClientRect();
      const reach = (0.45 * label.getAttribute("font-size") * frame.width) / chart.viewBox.baseVal.width;
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const [dx, dy] = label.hasAttribute("transform") ? [reach, box.height / 2] : [box.width / 2, reach];
      return { text: label.textContent, left: x - dx, right: x + dx, top: y - dy, bottom: y + dy };
    });
    labels.forEach((a, i) => {
      const beyond = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
      if (beyond > 0.5) faults.push(`"${a.text}" is clipped`);
      const covers = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      faults.push(...labels.slice(0, i).filter(covers).map((b) => `"${a.text}" lies on "${b.text}"`));
    });
  }
  return faults;
}

async function assertLaidOut(page) {
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), viewport.width);
    assert.deepEqual(await page.evaluate(misplacedLabels), []);
    for (const tab of (await page.locator(".tabs > label").all()).reverse()) {
      await tab.dispatchEvent("click");
      assert.deepEqual(await page.evaluate(misplacedLabels), []);
    }
  }
}

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    assert.deepEqual(serious.map(({ id, nodes }) => `${colorScheme}: ${id}: ${nodes[0].html}`), []);
  }
}

async function assertStep(page, results, step) {
  assert.equal(await page.textContent("#k-shown"), String(step.k));
  for (const metric of results.metrics) {
    assertShows(await page.textContent(`#k-metrics [data-metric="${metric}"]`), step.metrics[metric]);
  }
  const counts = await page.locator("#k-matrix tbody b").allTextContents();
  assert.deepEqual(counts.map((count) => Number(count.replaceAll(",", ""))), step.confusion.flat());
  if (step.residuals) {
    const outline = await page.locator("#explorer .wide g[data-k]:not(.off) path").getAttribute("d");
    assert.equal(outline.split("M").length - 1, step.residuals.counts.filter(Boolean).length);
    assert.equal(await page.locator("#explorer .wide g[data-k]:not(.off)").getAttribute("data-k"), String(step.k));
  }
}

for (const name of NAMES.filter((name) => name.match(process.env.CASES ?? ""))) {
  describe(name, () => {
    const path = join(folder, name, "report.html");
    let results, page, faults;

    before(async () => {
      ksweep(experimentOf(name, folder), "--out", join(folder, name));
      results = JSON.parse(readFileSync(join(folder, name, "results.json"), "utf8"));
      ({ page, faults } = await open(path));
    });

    after(() => page?.close());

    it("shows the numbers of results.json", async () => {
      assert.equal(await page.textContent("#chosen-k"), `K = ${results.chosen.k}`);
      assert.equal(await page.locator("#holds-rows").count(), Number(results.holds_rows));
      assert.equal(await page.locator(".finding").count(), results.findings.length);
      if (!results.estimate) return assert.equal(await page.locator("#estimate").count(), 0);
      assertShows(await page.textContent("#estimate"), results.estimate.value);
      const ends = (await page.locator("#interval").allTextContents()).flatMap((text) => text.split(" to "));
      [results.estimate.low, results.estimate.high].forEach((end, i) => assertShows(ends[i] ?? "n/a", end));

      const heldOut = results.test ?? results.out_of_fold;
      const scores = await page.locator("#metrics tbody td:first-of-type").allTextContents();
      results.metrics.forEach((metric, i) => assertShows(scores[i], heldOut.metrics[metric]));
      const cells = await page.locator('[aria-label="Scores by class"] tr:not(.total) td').allTextContents();
      const scored = heldOut.per_class.filter(({ support }, i) => support || heldOut.confusion.some((counts) => counts[i]));
      const wanted = scored.flatMap(({ precision, recall, f1, support }) => [precision, recall, f1, support]);
      wanted.forEach((value, i) => assertShows(cells[i], value));
    });

    it("moves the out-of-fold figures with the slider, if there are several K", async () => {
      const steps = results.slider?.steps ?? [];
      if (steps.length < 2) return assert.equal(await page.locator("#k-slider").count(), 0);
      await assertStep(page, results, steps.find(({ k }) => k === results.chosen.k));
      for (const [key, step] of [["Home", steps[0]], ["ArrowRight", steps[1]], ["End", steps.at(-1)]]) {
        await page.press("#k-slider", key);
        await assertStep(page, results, step);
      }
    });

    it("fits a phone and a desktop, with no label clipped or covered", () => assertLaidOut(page));

    it("has no serious accessibility fault, light or dark", () => assertAccessible(page));

    if (["iris", "airbnb"].includes(name)) {
      it("shows values under the pointer", async () => {
        await page.locator(".tabs .wide .hover").first().hover();
        const [k, score] = (await page.innerText("#tip")).match(/K = (\d+)\nUnseen rows: (\S+)/).slice(1);
        const [metric] = results.metrics;
        const { k: first, cv } = results.candidates[results.curve.points[0].candidate];
        assert.equal(Number(k), first);
        assertShows(score, metric === "accuracy" ? 1 - cv[metric].score : cv[metric].score);
      });

      it("reads whole without JavaScript", async () => {
        const [plain, full] = [await open(path, { javaScriptEnabled: false }), await open(path)].map(({ page }) => page);
        assert.equal(await plain.innerText("main"), await full.innerText("main"));
        assert.equal(await plain.isVisible("#k-slider"), false);
        await plain.locator(".tabs > label").last().click();
        assert.ok(await plain.locator(".tabs > figure").last().isVisible());
        await Promise.all([plain.close(), full.close()]);
      });
    }

    if (name === "markup-in-names") {
      it("keeps names as text", async () => {
        const shown = await page.locator("#classes tr:not(.total) th[scope=row]").allTextContents();
        assert.deepEqual(shown.sort(), HOSTILE.map((name) => name.replace("\x1b", "\\u{1b}")).sort());
        assert.equal(await page.locator("img, i").count(), 0);
      });
    }

    it("is under 2 MB, fetches nothing and logs nothing", () => {
      assert.ok(statSync(path).size < 2e6);
      assert.deepEqual(faults, []);
    });
  });
}

it("the index compares experiments and leads to each", async () => {
  const experiments = ["single-k", "no-test-rows", "non-latin", "long-names"].map((name) => experimentOf(name, folder));
  ksweep(...experiments, "--out", join(folder, "all"));
  const { page, faults } = await open(join(folder, "all", "index.html"));
  await assertLaidOut(page);
  await assertAccessible(page);
  assert.equal(await page.locator("tbody tr").count(), 4);
  assert.equal(await page.locator("figure").count(), 1);
  assert.deepEqual(faults, []);
  await page.getByRole("link", { name: "アヤメの分類" }).click();
  assert.equal(await page.textContent("h1"), "アヤメの分類");
});
