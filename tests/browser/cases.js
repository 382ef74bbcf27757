// The experiments whose reports are opened. All their data is generated, but for the shipped examples.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Standard normal draws from a fixed seed. */
function normals(seed) {
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const numbered = (count, name) => Array.from({ length: count }, (_, i) => name(i));

/** Overlapping clouds, one for each class. A class that is listed twice gets twice the rows. */
function clouds({ rows, classes, features = numbered(4, (i) => `x${i + 1}`), target = "y", apart = 1.5, id }) {
  const normal = normals(7);
  const centres = new Map(classes.map((name) => [name, features.map(() => apart * normal())]));
  const line = (row) => {
    const name = classes[row % classes.length];
    const point = centres.get(name).map((centre) => (centre + normal()).toFixed(3));
    return [...point, quoted(name), ...(id ? [quoted(id(row))] : [])].join();
  };
  return [[...features, target, ...(id ? ["id"] : [])].map(quoted).join(), ...numbered(rows, line)].join("\n");
}

/** A noisy function of three features, which `write` turns into the target's text. */
function surface(rows, write) {
  const normal = normals(11);
  const line = () => {
    const [a, b, c] = [normal(), normal(), normal()];
    return [...[a, b, c].map((x) => x.toFixed(4)), quoted(write(Math.sin(a) + b / 2 + 0.3 * normal()))].join();
  };
  return ["a,b,c,y", ...numbered(rows, line)].join("\n");
}

/** Homes with a place and a date. In one district, prices rise by 30% in the last fifth of the time. */
function homes() {
  const normal = normals(5);
  const line = (row) => {
    const [north, east, size] = [normal(), normal(), 100 + 20 * normal()];
    const district = north > 0 && east > 0 ? HOSTILE[0] : "elsewhere";
    const sold = new Date(Date.UTC(2023, 0, 1 + row / 3)).toISOString().slice(0, 10);
    const price = size * (3000 + 150 * normal()) * (district !== "elsewhere" && row >= 1600 ? 1.3 : 1);
    return [(48 + north / 10).toFixed(5), (11 + east / 7).toFixed(5), size.toFixed(0), quoted(district), sold, `$${price.toFixed(0)}`].join();
  };
  return ["lat,lon,size,district,sold,y", ...numbered(2000, line)].join("\n");
}

/** Prices that follow the first few of twelve features. */
function listings() {
  const normal = normals(3);
  const features = numbered(12, (i) => `number_of_amenity_${i + 1}`);
  const line = () => {
    const values = features.map(() => Math.round(1500 + 300 * normal()));
    return [...values, `$${Math.round((values[0] + values[1] + values[2]) / 25 + 5 * normal())}`].join();
  };
  return [[...features, "y"].join(), ...numbered(200, line)].join("\n");
}

export const DIAGNOSES = ["autonomic", "peripheral", "proximal", "focal", "cranial"].map(
  (kind) => `Diabetes mellitus type 2 with diabetic ${kind} chronic painful neuropathy`,
);

const three = () => clouds({ rows: 240, classes: ["low", "middle", "high"] });
const prices = (rows) => surface(rows, (y) => `$${(120 * Math.exp(y)).toFixed(2)}`);

export const HOSTILE = ["</script><script>alert(1)</script>", "=1+1", '"><img src=x onerror=alert(1)>', "\x1b[31mred", "-5"];

const AVERAGED = ["precision", "recall", "f1"].flatMap((name) => ["", "-macro", "-micro", "-weighted"].map((end) => name + end));
const CLASS_METRICS = ["accuracy", "error", "balanced-accuracy", "mcc", "kappa", "roc-auc", "brier", ...AVERAGED];

const GENERATED = {
  "26-classes": { csv: () => clouds({ rows: 5200, classes: [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"], apart: 2.2 }) },
  "200-classes": {
    csv: () => clouds({ rows: 8000, classes: numbered(200, (i) => `product ${i + 1}`), apart: 4 }),
    toml: "cv.repeats = 1",
  },
  "12-classes": {
    csv: () => clouds({ rows: 1200, classes: numbered(12, (i) => `Department of ${"administration ".repeat(i % 3)}${i}`) }),
  },
  "long-names": {
    target: "the_outcome_that_the_customer_reported_in_the_follow_up_interview_after_twelve_months",
    csv() {
      const classes = ["satisfied", "undecided", "dissatisfied"].map((end) => `Renewed the contract without negotiation and was ${end}`);
      const features = numbered(2, (i) => `average_monthly_spend_on_all_products_and_services_in_the_year_${2023 + i}`);
      return clouds({ rows: 300, classes, features, target: this.target });
    },
    toml: 'name = "an_experiment_with_a_name_that_goes_on_and_on_without_any_spaces_in_it_at_all_2024"',
  },
  diagnoses: { csv: () => clouds({ rows: 400, classes: DIAGNOSES }) },
  "12-features": {
    csv: listings,
    toml: `search = { k = 5, adjustment = "additive" }\n[[predict]]\n${numbered(12, (i) => `number_of_amenity_${i + 1} = 1400`).join("\n")}`,
  },
  "given-weights": { csv: () => prices(300), toml: 'search.feature_weights = { a = 2, c = 1e-12 }\nsearch.k = 9' },
  "non-latin": {
    target: "品種",
    csv: () => clouds({
      rows: 400, target: "品種", features: ["花びらの長さ", "ширина", "الطول", "ऊंचाई"],
      classes: ["ヒオウギアヤメ", "Ирис разноцветный", "سوسن", "붓꽃", "🌸 Ίριδα"],
    }),
    toml: 'name = "アヤメの分類"',
  },
  "markup-in-names": {
    target: "<b>y</b>",
    csv: () => clouds({ rows: 200, classes: HOSTILE, features: ["</svg>", "<!--", "a&amp;b"], target: "<b>y</b>", id: (row) => `<i>${row}` }),
    toml: 'data.id = "id"',
  },
  "rare-positive": {
    csv: () => clouds({ rows: 3000, classes: ["fraud", ...Array(19).fill("honest")], apart: 0.9 }),
    toml: 'data.positive = "fraud"\nevaluate.metrics = ["f1", "roc-auc", "brier", "error"]\nevaluate.require = { f1 = 0.1 }',
  },
  "rare-wide": {
    csv: () => clouds({ rows: 1000, classes: ["fraud", ...Array(9).fill("honest")], apart: 0.7 }),
    toml: 'search.preset = "wide"\nevaluate.metrics = "balanced-accuracy"',
  },
  "wide-classes": { csv: three, toml: 'search.preset = "wide"' },
  "every-metric": {
    csv: () => clouds({ rows: 1560, classes: [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"] }),
    toml: `cv.repeats = 1\nsearch.k = { from = 1, to = 600 }\nsearch.weights = ["uniform", "rank"]
evaluate.metrics = ${JSON.stringify(CLASS_METRICS)}`,
  },
  "places-and-dates": { csv: homes, toml: 'data.location = ["lat", "lon"]' },
  "single-k": { csv: three, toml: "search.k = 5" },
  "no-test-rows": { csv: three, toml: 'split.test = 0\nevaluate.rule = "one-se"' },
  "nothing-held-out": { csv: three, toml: "split.test = 0\ncv.folds = 0\nsearch.k = 3" },
  "few-rows": { csv: () => clouds({ rows: 12, classes: ["a", "b"], features: ["x"], apart: 30 }), toml: "cv.folds = 3" },
  "many-settings": {
    csv: () => prices(400),
    toml: `search.scaling = ["z-score", "min-max", "robust", "none"]
search.distance = ["euclidean", "manhattan", "chebyshev", "cosine"]
search.weights = ["uniform", "distance"]`,
  },
  "wide-search": { csv: () => prices(400), toml: 'search.preset = "wide"\n[[predict]]\na = 0\nb = 1\nc = 0' },
  "without-rows": { csv: () => prices(600), toml: "report.rows = false\n[[predict]]\na = 0\nb = 1\nc = 0" },
  "huge-values": { csv: () => surface(300, (y) => `${y * 1e15}`), toml: 'evaluate.metrics = ["r2", "mse", "mae"]' },
  "tiny-values": { csv: () => surface(300, (y) => `${1 + y * 1e-7}`) },
  "million-rows": { csv: () => prices(1_000_000) },
};

const SHIPPED = ["iris", "airbnb", "penguins"];

export const NAMES = [...SHIPPED, ...Object.keys(GENERATED)];

/** The path of a case's experiment, which is written to `folder` unless it is shipped. */
export function experimentOf(name, folder) {
  if (SHIPPED.includes(name)) return join(import.meta.dirname, "../../experiments", `${name}.toml`);
  const made = GENERATED[name];
  const path = join(folder, `${name}.toml`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.csv`), made.csv());
  writeFileSync(path, `data.path = "${name}.csv"\ndata.target = "${made.target ?? "y"}"\n${made.toml ?? ""}\n`);
  return path;
}
