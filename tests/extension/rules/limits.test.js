import assert from "node:assert/strict";
import { test } from "node:test";
import { buildLevels } from "../../../extension/lib/scale.js";
import { buildAnswer, buildProfile, decide } from "./helpers.js";

const MILD = buildLevels(1, 1, 1, 1, 1);
const UNRESOLVED_STATUSES = ["pending", "ambiguous", "offline"];

function getState(answer, profile, label, kind, year) {
  return decide(answer, { title: "A", label, kind, year }, [profile]).decision.state;
}

test("a mild page label passes an unknown title, a pending one and an ambiguous series", () => {
  const profile = buildProfile("PG", { topics: MILD });
  for (const [status, rating, label, kind, expected] of [
    ["unknown", null, "TV-Y", undefined, "passed"],
    ["pending", null, "TV-G", "film", "passed"],
    ["ambiguous", null, "TV-Y", "series", "passed"],
    ["labelled", "G", "TV-Y", "series", "passed"],
    ["ambiguous", null, "TV-Y", "film", "unchecked"],
    ["offline", null, "TV-Y", "film", "offline"],
    ["official", "R", "TV-Y", undefined, "over"],
    ["unknown", null, "TV-Y7", undefined, "over"],
    ["unknown", null, "TV-PG", undefined, "unchecked"],
  ]) {
    assert.equal(
      getState(buildAnswer(status, rating), profile, label, kind),
      expected,
      status + label,
    );
  }
});

test("a page's G implies mild topics only from 1985 on, and clears no PG limit before", () => {
  const profile = buildProfile("PG", { topics: MILD });
  const states = [1995, undefined, 1968].map((year) =>
    getState(buildAnswer("unknown"), profile, "G", "film", year),
  );
  assert.deepEqual(states, ["passed", "unchecked", "over"]);
});

test("a modern G keeps its topic ceilings under a 7+ label, but not under 13+", () => {
  const answer = buildAnswer("official", "G", { topic_ceilings: MILD });
  assert.equal(getState(answer, buildProfile("PG", { topics: MILD }), "7+"), "passed");
  assert.equal(getState(answer, buildProfile("PG-13", { topics: MILD }), "13+"), "unchecked");
});

test("a page label holds against an unsure prediction, but not against its floor or levels", () => {
  const profile = buildProfile("PG", { topics: MILD });
  for (const [rating, overrides, expected] of [
    ["PG", { floor: "G" }, "passed"],
    ["PG", {}, "passed"],
    ["PG", { reason: "A moderator judged that it may reach R." }, "over"],
    ["PG-13", { floor: "PG" }, "passed"],
    ["PG-13", { floor: "PG-13" }, "over"],
    ["PG", { floor: "G", topics: { ...MILD, violence: 2 } }, "over"],
    ["PG", { floor: "G", ceiling: null, edition: "unrated" }, "unchecked"],
  ]) {
    const answer = buildAnswer("predicted", rating, { ceiling: "R", ...overrides });
    assert.equal(getState(answer, profile, "TV-G"), expected, JSON.stringify(overrides));
  }
});

test("Show applies to unchecked titles, but not during an outage", () => {
  const profiles = [buildProfile("PG", { unchecked: "clear" })];
  const masks = ["unknown", "offline"].map(
    (status) => decide(buildAnswer(status), { title: "A" }, profiles).decision.mask,
  );
  assert.deepEqual(masks, ["clear", "blur"]);
});

test("no answer passes a limit that the page label exceeds", () => {
  for (const answer of [
    ...["unknown", ...UNRESOLVED_STATUSES].map((status) => buildAnswer(status)),
    ...["official", "reviewed", "predicted"].map((status) => buildAnswer(status, "G")),
    buildAnswer("ambiguous", null, { ceiling: "G" }),
    buildAnswer("official", "G", { ceiling: null }),
  ]) {
    for (const kind of ["film", "series"]) {
      assert.equal(getState(answer, buildProfile("PG"), "12+", kind), "over");
      assert.equal(getState(answer, buildProfile("PG-13"), "TV-MA", kind), "over");
    }
  }
});

test("the strictest state and mask among the profiles apply", () => {
  const profiles = [buildProfile("R"), buildProfile("PG", { over: "hide" }), buildProfile("G")];
  const { state, mask } = decide(
    buildAnswer("official", "PG-13"),
    { title: "A" },
    profiles,
  ).decision;
  assert.deepEqual([state, mask], ["over", "hide"]);
  assert.equal(decide(buildAnswer("official", "R"), { title: "A" }, []).decision, null);
});
