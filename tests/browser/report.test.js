// Reports as a reader's browser sees them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

import { DIAGNOSES, HOSTILE, NAMES, experimentOf } from "./cases.js";

const [DESKTOP, PHONE] = [1280, 390].map((width) => ({ width, height: 900 }));
const folder = mkdtempSync(join(tmpdir(), "ksweep-browser-"));
const ksweep = (...args) => execFileSync(process.env.KSWEEP, [...args, "--quiet"], { stdio: "pipe" });
const resultsIn = (...path) => JSON.parse(readFileSync(join(folder, ...path, "results.json"), "utf8"));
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
  const error = Math.abs(Number(`${whole}.${decimals}`) * scale - value);
  assert.ok(error <= 0.5001 * scale * 10 ** -decimals.length, `${text} is shown for ${value}`);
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

async function countsIn(page, matrix) {
  return (await page.locator(`${matrix} tbody b`).allTextContents()).map((count) => Number(count.replaceAll(",", "")));
}

/** In the browser: the numbers in tables that are broken across lines, or lie beyond their card. */
function brokenNumbers() {
  const cells = [...document.querySelectorAll("td:not(.text)")].filter((cell) => cell.firstChild?.data);
  return cells.flatMap((cell) => {
    const isBroken = ({ 0: number, index }) => {
      const range = new Range();
      range.setStart(cell.firstChild, index);
      range.setEnd(cell.firstChild, index + number.length);
      const boxes = [...range.getClientRects()];
      return boxes.length > 1 || boxes[0]?.right > cell.closest(".card").getBoundingClientRect().right;
    };
    return [...cell.firstChild.data.matchAll(/\S*\d\S*/g)].filter(isBroken).map(String);
  });
}

/** The words of each page of an A4 print, and how far down the page its last word stands, from 0 to 1. */
async function printed(page) {
  const boxes = execFileSync("pdftotext", ["-bbox", "-", "-"], { input: await page.pdf({ format: "A4" }), encoding: "utf8", maxBuffer: 1e8 });
  return boxes.split("<page ").slice(1).map((sheet) => {
    const words = [...sheet.matchAll(/yMax="([\d.]+)">(.*?)</g)];
    return { words: words.map((word) => word[2]), filled: Math.max(...words.map((word) => word[1])) / 842 };
  });
}

async function assertStep(page, results, step) {
  assert.equal(await page.textContent("#k-shown"), String(step.k));
  for (const metric of results.metrics) {
    assertShows(await page.textContent(`#k-metrics [data-metric="${metric}"]`), step.metrics[metric]);
  }
  assert.deepEqual(await countsIn(page, "#k-matrix"), step.confusion.flat());
  if (step.residuals) {
    const outline = await page.locator("#explorer .wide g[data-k]:not(.off) polygon").getAttribute("points");
    assert.equal(outline.split(",").length - 1, 4 * step.residuals.counts.filter(Boolean).length);
    assert.equal(await page.locator("#explorer .wide g[data-k]:not(.off)").getAttribute("data-k"), String(step.k));
  }
}

for (const name of NAMES.filter((name) => name.match(process.env.CASES ?? ""))) {
  describe(name, () => {
    const path = join(folder, name, "report.html");
    let results, page, faults;

    before(async () => {
      ksweep(experimentOf(name, folder), "--out", join(folder, name));
      results = resultsIn(name);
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
      if (heldOut.confusion.length <= 30) assert.deepEqual(await countsIn(page, "#confusion"), heldOut.confusion.flat());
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
      it("changes every colour of its charts in dark mode", async () => {
        const colours = async (colorScheme) => {
          await page.emulateMedia({ colorScheme });
          const of = (property) => page.$$eval(`.chart [${property}^="#"]`, (all, it) => all.map((shape) => getComputedStyle(shape)[it]), property);
          return [...(await of("fill")), ...(await of("stroke"))];
        };
        const dark = await colours("dark");
        const light = await colours("light");
        assert.ok(light.length > 100);
        assert.deepEqual(light.filter((colour, i) => colour === dark[i]), []);
      });

      it("shows values under the pointer", async () => {
        await page.locator(".tabs .wide .hover").first().hover();
        const [k, score] = (await page.innerText("#tip")).match(/K = (\d+)\nCross-validation: (\S+)/).slice(1);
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

    if (["iris", "airbnb", "12-features", "26-classes", "wide-search"].includes(name)) {
      it("prints every section, with whole numbers and no page half empty", async () => {
        const paper = (await open(path, { viewport: { width: 703, height: 1000 }, javaScriptEnabled: name !== "iris" })).page;
        const sheets = await printed(paper);
        assert.deepEqual(sheets.slice(0, -1).filter(({ filled }) => filled < 0.55).map(({ words }) => words.slice(0, 9)), []);
        const tables = sheets.flatMap(({ words }) => words).filter((word) => word === "Distance");
        assert.ok(tables.length >= results.mistakes.length + results.predictions.length, `${tables.length} tables`);
        await paper.emulateMedia({ media: "print" });
        assert.deepEqual(await paper.evaluate(brokenNumbers), []);
        await paper.close();
      });
    }

    if (name === "diagnoses") {
      it("shows long names whole, and gives a class one number everywhere", async () => {
        assert.ok(!(await page.textContent("main")).includes("…"));
        for (const matrix of ["#confusion", "#k-matrix"]) {
          const labels = await page.locator(`${matrix} th`).allTextContents();
          assert.deepEqual(labels, [...results.classes.map((_, i) => `#${i + 1}`), ...results.classes.map((name, i) => `#${i + 1} ${name}`)]);
        }
        for (const title of ["ROC curve", "as chosen"]) {
          const labels = (await page.locator(`figure:has(h3:has-text("${title}")) text`).allTextContents()).join(" ");
          assert.deepEqual(DIAGNOSES.filter((name) => !labels.includes(name)), []);
        }
      });
    }

    if (["long-names", "diagnoses", "12-classes"].includes(name)) {
      it("keeps the counts beside long names in view", async () => {
        const tables = name === "12-classes" ? "#classes .scroll" : "#classes .scroll, .scroll:has(#confusion)";
        for (const viewport of [PHONE, { width: 900, height: 900 }, DESKTOP]) {
          await page.setViewportSize(viewport);
          const hidden = await page.$$eval(tables, (all) => all.map((box) => box.scrollWidth - box.clientWidth));
          assert.deepEqual(hidden.filter((pixels) => pixels > 1), [], `at ${viewport.width} pixels`);
        }
      });
    }

    if (name === "wide-classes") {
      it("draws first what chose K, and says why this K", async () => {
        assert.equal(results.method.selection_metric, "brier");
        assert.equal(await page.locator(".tabs h3").first().textContent(), "K against Brier score, which chose it");
        assert.match(await page.locator(".tabs figcaption").first().textContent(), /^Brier score is how far/);
        assert.match(await page.textContent('#verdict div:has(> dt:text-is("Why")) dd'), new RegExp(`${results.chosen.k}.* lowest cross-validated Brier`));
        assert.match(readFileSync(join(folder, name, "candidates.csv"), "utf8").split("\n")[0], /,brier,/);
      });
    }

    if (["rare-positive", "rare-wide"].includes(name)) {
      it("gives lines that reproduce the counts of each threshold", async () => {
        const rows = await page.$$eval("#thresholds tbody tr", (all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
        const counts = ({ classes, test }) => [0, 1].map((side) => test.confusion[side ^ classes.indexOf("fraud")][classes.indexOf("fraud")]);
        assert.deepEqual(rows.filter(([name]) => name.includes("in use")).map((row) => [row[1], row[3]].map(Number)), [counts(results)]);
        assert.equal(rows.filter(([name]) => name.includes("fewest errors")).length, 1);
        const own = readFileSync(join(folder, `${name}.toml`), "utf8").replace(/^(search|evaluate\.require).*$/gm, "");
        const positive = (await page.locator("#positive-line").allTextContents()).map((line) => `data.${line}`);
        for (const [threshold, caught, , alarms] of rows.filter(([name]) => !name.startsWith("over"))) {
          const lines = (await page.textContent("#threshold-lines")).replace(/threshold = .*/, `threshold = ${parseFloat(threshold)}`);
          writeFileSync(join(folder, "pasted.toml"), [own, ...positive, lines].join("\n"));
          ksweep(join(folder, "pasted.toml"), "--scores-only", "--out", join(folder, "pasted"));
          assert.deepEqual(counts(resultsIn("pasted")), [caught, alarms].map(Number), `at ${threshold}`);
        }
      });

      it("says how many labels are suspect, how sure it is, and which neighbours disagree", async () => {
        assert.equal(await page.textContent("#suspect-count"), String(results.suspect_count));
        const [, , , sure, rows] = await page.locator("#suspects tbody tr").first().locator("> *").allTextContents();
        assert.equal(sure, `${Math.round(100 * results.suspects[0].probabilities[1])}%`);
        assert.equal(rows, results.suspects[0].disagreeing.map(({ row }) => row).join(", "));
        assert.ok(results.suspects[0].disagreeing.length > 0);
      });
    }

    it("lists neighbours whose weights add up", async () => {
      const sums = await page.$$eval('[aria-label="The row and its neighbours"] table', (tables) => tables.map((table) => {
        const column = [...table.tHead.rows[0].cells].findIndex((cell) => cell.textContent === "Weight");
        return [...table.tBodies[0].rows].slice(1).reduce((sum, row) => sum + parseFloat(row.cells[column].textContent), 0);
      }));
      assert.deepEqual(sums.filter((sum) => sum !== 0 && !(Math.abs(sum - 100) < 1.1)), []);
    });

    it("has no sentence that contradicts itself or its task", async () => {
      const verdict = await page.textContent("#verdict");
      assert.doesNotMatch(verdict, /All but \d|against KNN’s|than every other K|from (\S+) to \1[ ,.]/);
      if (!results.classes.length) assert.doesNotMatch(verdict, /probabilit/);
    });

    if (name === "26-classes") {
      it("keeps a matrix's row labels in view as it scrolls", async () => {
        await page.setViewportSize(PHONE);
        for (const matrix of ["#confusion", "#k-matrix"]) {
          assert.ok(await page.locator(matrix).evaluate((table) => (table.parentNode.scrollBy(999, 0), table.parentNode.scrollLeft)) > 300);
          assert.ok((await page.locator(`${matrix} tbody th`).first().boundingBox()).x >= 0);
        }
      });
    }

    if (name === "wide-search") {
      it("draws each step's own gain", async () => {
        const gains = await page.locator('figure:has-text("What each step gained") text[text-anchor=end]').allTextContents();
        results.stages.slice(1).forEach((stage, i) => assertShows(gains[i], stage.step_gain));
      });
    }

    if (name === "given-weights") {
      it("names the weighted features, and gives an unused one an importance of 0", async () => {
        assert.match(await page.textContent("#settings .terms"), /feature_weights = \{ a = 2\.0, c = /);
        assert.deepEqual(results.importance.features.at(-1), { feature: 2, worse_by: { value: 0, low: 0, high: 0 } });
        assert.doesNotMatch(await page.textContent("#model"), /\de-\d/);
      });
    }

    if (name === "iris") {
      it("draws the training error at odd K alone", async () => {
        const line = await page.locator(".tabs .wide").first().locator('polyline[stroke="#C25700"]').last().getAttribute("points");
        assert.equal(line.match(/,/g).length, results.curve.points.filter(({ k }) => k % 2).length);
      });
    }

    if (["iris", "markup-in-names"].includes(name)) {
      it("gives a command that repeats the run in another folder", async () => {
        const cwd = join(folder, `${name}-again`);
        mkdirSync(cwd);
        copyFileSync(join(name === "iris" ? join(import.meta.dirname, "../../experiments/data") : folder, results.data.file), join(cwd, results.data.file));
        writeFileSync(join(cwd, "repeat.toml"), await page.textContent("#experiment"));
        execFileSync("sh", ["-c", `ksweep() { "$KSWEEP" "$@"; }; ${await page.textContent("#command")}`], { cwd, stdio: "pipe" });
        assert.deepEqual(resultsIn(`${name}-again`, "reports", name).candidates, results.candidates);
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

it("pictures show names in the system's fonts, and the page has a key for systems without them", async () => {
  const pictures = [["猫", "붓꽃"], ["犬", "붓꽃"], ["猫", "장미"], ["猫", "मूल्य"], ["猫", "A मूल्य"], ["猫", "A मूल्क"], ["猫", "फूल"]].map((classes) => {
    writeFileSync(join(folder, "fonts.csv"), ["x,y", ...Array.from({ length: 20 }, (_, i) => `${i % 2}.${i},${classes[i % 2]}`)].join("\n"));
    writeFileSync(join(folder, "fonts.toml"), 'data = { path = "fonts.csv", target = "y" }\nsearch.k = 1');
    ksweep(join(folder, "fonts.toml"), "--out", join(folder, "fonts"));
    return readFileSync(join(folder, "fonts", "confusion-matrix.png"), "base64");
  });
  assert.equal(new Set(pictures).size, pictures.length, "this needs Noto's CJK and core fonts");
  const { page } = await open(join(folder, "fonts", "report.html"));
  assert.deepEqual(await page.locator("#name-key tbody span").allTextContents(), ["class #1", "फूल", "class #2", "猫"]);
});

it("an evaluation shows its confusion matrix, or its predictions against the actual values", async () => {
  for (const name of ["single-k", "given-weights"]) {
    const out = join(folder, `${name}-evaluated`);
    ksweep(experimentOf(name, folder), "--out", out);
    execFileSync(process.env.KSWEEP, ["evaluate", out, join(folder, `${name}.csv`), "--out", out], { stdio: "pipe" });
    const { confusion, metrics, residuals, rows } = JSON.parse(readFileSync(join(out, "evaluation.json"), "utf8"));
    const { page, faults } = await open(join(out, "evaluation.html"));
    assert.deepEqual(await countsIn(page, "#confusion"), confusion.flat());
    assert.equal(await page.locator("figure h3").textContent(), residuals ? "Predicted against actual" : "Confusion matrix");
    const total = residuals ? residuals.by_size.map((bin) => bin.mae * bin.rows) : confusion.map((counts, i) => counts[i]);
    assert.ok(Math.abs(total.reduce((a, b) => a + b) / rows - (metrics.mae ?? metrics.accuracy)) < 1e-9);
    await assertLaidOut(page);
    await assertAccessible(page);
    assert.deepEqual(faults, []);
  }
});

describe("the index", () => {
  const index = join(folder, "all", "index.html");
  const text = async (selector) => (await open(index)).page.locator(selector).first().textContent();
  const experiment = (name, lines) => {
    writeFileSync(join(folder, `${name}.toml`), `data = { path = "single-k.csv", target = "y" }\n${lines}`);
    return join(folder, `${name}.toml`);
  };

  before(() => {
    const easyEnd = Array.from({ length: 100 }, (_, i) => `${i % 7},${i < 80 ? (i * i) % 53 : 25}.5`);
    writeFileSync(join(folder, "easy.csv"), ["x,z", ...easyEnd, "1,"].join("\n"));
    writeFileSync(join(folder, "easy.toml"), 'data = { path = "easy.csv", target = "z" }\nsplit.shuffle = false');
    const others = [experiment("other-k", "search.k = 1"), experiment("other-metric", 'search.k = 5\nevaluate.metrics = ["mcc"]')];
    const cases = ["single-k", "non-latin", "long-names"].map((name) => experimentOf(name, folder));
    ksweep(...cases, ...others, join(folder, "easy.toml"), "--out", join(folder, "all"));
  });

  it("leads to each experiment, and shows its caution and findings on a phone", async () => {
    const { page, faults } = await open(index);
    await assertLaidOut(page);
    await assertAccessible(page);
    assert.equal(await page.locator("#experiments .card").count(), 6);
    await page.setViewportSize(PHONE);
    for (const words of ["may be easier", "(dropped-rows)"]) {
      const { x, width } = await page.locator("#experiments .card").last().getByText(words).boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width);
    }
    assert.deepEqual(faults, []);
    await page.getByRole("link", { name: "アヤメの分類" }).click();
    assert.equal(await page.textContent("h1"), "アヤメの分類");
  });

  it("names an experiment with another metric, and draws it apart", async () => {
    assert.match(await text("figure .basis"), /Not ranked here: other-metric \(tuned for MCC\)/);
    assert.match(await text("figure >> nth=1 >> svg"), /other-metric/);
  });

  it("follows an experiment that is run again, and notices that another seed has other test rows", async () => {
    assert.doesNotMatch(await text("figure .basis"), /different training and test rows/);
    ksweep(experiment("other-k", "seed = 1\nsearch.k = 25"), "--out", join(folder, "all", "other-k"));
    const verdict = await text('#experiments .card:has(a:text-is("other-k"))');
    assert.match(verdict, /K = 25/);
    assertShows(verdict.match(/accuracy (\S+) on new rows/)[1], resultsIn("all", "other-k").estimate.value);
    assert.match(await text("figure .basis"), /different training and test rows/);
  });
});
