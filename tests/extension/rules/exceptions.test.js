import assert from "node:assert/strict";
import { test } from "node:test";
import { migrateSettings } from "../../../extension/lib/migration.js";
import { identifyView, replaceException } from "../../../extension/worker/exceptions.js";
import { namesMatch } from "../../../extension/worker/names.js";
import { buildAnswer, buildProfile, decide, FILM } from "./helpers.js";

const NAMESAKE = { imdb_id: "tt0000002", title: "Salt Road", year: 1988 };
const EXACT = buildAnswer("official", "PG-13", { kind: "film" });
const CARD = { key: "netflix:1", title: "Salt Road" };
// Each view is a server answer and what the page states.
const VIEWS = {
  search: [EXACT, { title: FILM.title, imdb_id: FILM.imdb_id, year: 2019 }],
  card: [EXACT, CARD],
  uncertain: [{ ...EXACT, uncertain: true, ceiling: null }, CARD],
  billboard: [EXACT, { key: "netflix:Salt Road|2019", title: "Salt Road", year: 2019 }],
  edition: [
    { ...EXACT, edition: "unrated", ceiling: null },
    { key: "prime:2", title: "Salt Road (Unrated)" },
  ],
  ambiguous: [
    buildAnswer("ambiguous", null, { candidates: [FILM, NAMESAKE] }),
    { ...CARD, key: "hulu:3" },
  ],
  offline: [buildAnswer("offline"), { key: "tubi:4", title: "SALT ROAD [dt./OV]" }],
  namesake: [
    { ...EXACT, film: NAMESAKE },
    { title: "Salt Road", imdb_id: NAMESAKE.imdb_id, year: 1988 },
  ],
  sequel: [buildAnswer("offline"), { key: "netflix:5", title: "Salt Road 2" }],
};

function applySteps(...steps) {
  return steps.reduce((exceptions, [name, allow]) => {
    const [answer, page] = VIEWS[name];
    return replaceException(exceptions, identifyView(page, answer), allow);
  }, []);
}

function findViewsIn(state, exceptions) {
  const profiles = [buildProfile("PG", { exceptions })];
  return Object.keys(VIEWS).filter(
    (name) => decide(...VIEWS[name], profiles).decision.state === state,
  );
}

test("a block in any view covers every view that may be the title", () => {
  const expected = ["search", "card", "uncertain", "billboard", "edition", "ambiguous", "offline"];
  for (const name of expected) {
    const blocked = findViewsIn("blocked", applySteps([name, false]));
    assert.deepEqual(
      blocked.filter((other) => other !== "namesake"),
      expected,
      name,
    );
  }
  assert.ok(!findViewsIn("blocked", applySteps(["search", false])).includes("namesake"));
});

test("an allow covers only the views that certainly are the title", () => {
  assert.deepEqual(findViewsIn("allowed", applySteps(["search", true])), [
    "search",
    "card",
    "billboard",
  ]);
  assert.deepEqual(findViewsIn("allowed", applySteps(["ambiguous", true])), ["ambiguous"]);
});

test("allowing every candidate allows an ambiguous card", () => {
  const exceptions = applySteps(["search", true], ["namesake", true]);
  assert.ok(findViewsIn("allowed", exceptions).includes("ambiguous"));
});

test("the later exception replaces the earlier one", () => {
  for (const name of ["card", "uncertain", "ambiguous", "offline"]) {
    const exceptions = applySteps([name, true], ["search", false]);
    assert.deepEqual(
      exceptions.map(({ allow }) => allow),
      [false],
      name,
    );
  }
  assert.deepEqual(findViewsIn("blocked", applySteps(["card", false], ["search", true])), []);
  assert.deepEqual(applySteps(["card", false], ["search", null]), []);
});

test("an allow holds offline, unless the page states another year", () => {
  const profiles = [buildProfile("PG", { exceptions: applySteps(["card", true]) })];
  const states = [CARD, { ...CARD, year: 1988 }].map(
    (page) => decide(buildAnswer("offline"), page, profiles).decision.state,
  );
  assert.deepEqual(states, ["allowed", "offline"]);
});

test("names match across seasons, editions, case and accents, but not sequels", () => {
  for (const name of ["the tide", "Tidé", "Tide - Season 2", "Tide: Director’s Cut", "Tide (4K)"])
    assert.ok(namesMatch("Tide", name), name);
  for (const name of ["Tide 2", "Tidewater Season 1", "High Tide", ""])
    assert.ok(!namesMatch("Tide", name), name);
});

test("a version 1 block takes precedence over a conflicting allow, and holds offline", () => {
  const exceptions = {
    [FILM.imdb_id]: { title: "Salt Road (2019)", allow: false },
    [CARD.key]: { title: "Salt Road", allow: true },
  };
  const migrated = migrateSettings({ version: 1, profiles: [buildProfile("PG", { exceptions })] });
  const blocked = findViewsIn("blocked", migrated.profiles[0].exceptions);
  assert.ok(blocked.includes("card") && blocked.includes("offline"));
  assert.deepEqual(migrateSettings(migrated), migrated);
});
