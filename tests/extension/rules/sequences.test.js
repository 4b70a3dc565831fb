// Property: after any sequence of actions, a blocked title is not clear in any of its views.
import assert from "node:assert/strict";
import { test } from "node:test";
import { replaceException } from "../../../extension/worker/exceptions.js";
import { buildAnswer, buildProfile, decide } from "./helpers.js";

const SEED_COUNT = 300;
const STEP_COUNT = 40;
const FILMS = [
  { imdb_id: "tt1", title: "Twins", year: 1988, rating: "PG" },
  { imdb_id: "tt2", title: "Twins", year: 2019, rating: "G" },
  { imdb_id: "tt3", title: "Salt Road", year: 2016, rating: "R" },
  { imdb_id: "tt4", title: "Copper Moon", year: 2017, rating: null },
  { imdb_id: "tt5", title: "Harbour Lights", year: 2015, rating: "G" },
];
const VIEWS = FILMS.flatMap((film) => {
  const { imdb_id, title, year } = film;
  return [
    { film, page: { title, year, imdb_id } },
    { film, page: { key: `netflix:${imdb_id}`, title } },
    { film, page: { key: `netflix:${imdb_id}`, title, year, kind: "film", label: "TV-G" } },
    { film, page: { key: `netflix:${title}|${year}`, title, year } },
    { film, page: { key: `prime:${imdb_id}`, title: `${title} (Unrated)` }, edition: "unrated" },
    { film, page: { key: `hulu:${imdb_id}`, title: title.toUpperCase() }, uncertain: true },
  ];
});

/** Returns a function that picks from an array, using a linear congruential generator. */
function createChooser(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

function getServerAnswer({ film, page, edition, uncertain }, isOffline) {
  if (isOffline) return buildAnswer("offline");
  const namesakes = FILMS.filter(({ title }) => title === film.title);
  const flags = (edition || uncertain) && { edition, uncertain, ceiling: null };
  if (namesakes.length > 1 && !page.year && !page.imdb_id)
    return buildAnswer("ambiguous", null, { ceiling: "PG", candidates: namesakes, ...flags });
  return buildAnswer(film.rating ? "official" : "unknown", film.rating, {
    film,
    kind: "film",
    ...flags,
  });
}

function runSequence(seed) {
  const choose = createChooser(seed);
  // The oracle: the views that a parent blocked and has not lifted since.
  const profiles = ["Ada", "Ben"].map((id) =>
    buildProfile("PG", { id, blockedViews: new Set(), blockedKeys: new Set() }),
  );
  const pickedKeys = new Set();
  let [active, isOffline, checkedCount] = [[profiles[0]], false, 0];

  function render(view) {
    const isPicked = pickedKeys.has(view.page.key);
    const page = { ...view.page, ...(isPicked && { imdb_id: view.film.imdb_id }) };
    return decide(getServerAnswer({ ...view, page }, isOffline), page, active);
  }
  function setException(view, allow) {
    const identity = render(view).view;
    for (const profile of active) {
      profile.exceptions = replaceException(profile.exceptions, identity, allow);
      // A block ends where it was set, or on the identified film. An allow elsewhere lifts it for
      // that listing only.
      const endsBlock = identity.imdbId || profile.blockedKeys.has(view.page.key);
      if (allow === false) profile.blockedKeys.add(view.page.key);
      for (const other of VIEWS.filter(({ film }) => film === view.film)) {
        if (allow === false) profile.blockedViews.add(other);
        else if (endsBlock || (allow && other.page.key === view.page.key))
          profile.blockedViews.delete(other);
      }
    }
  }
  const actions = {
    block: (view) => setException(view, false),
    allow: (view) => setException(view, true),
    reset: (view) => setException(view, null),
    pick: ({ page }) => page.key && (pickedKeys.delete(page.key) || pickedKeys.add(page.key)),
    watch: () => (active = choose([[profiles[0]], [profiles[1]], profiles])),
    edit: () =>
      Object.assign(choose(profiles), {
        limit: choose(["G", "PG", "R"]),
        over: choose(["blur", "hide"]),
        unchecked: choose(["clear", "blur"]),
      }),
    outage: () => (isOffline = !isOffline),
  };

  const history = [];
  for (let step = 0; step < STEP_COUNT; step++) {
    const [name, view] = [choose(Object.keys(actions)), choose(VIEWS)];
    actions[name](view);
    history.push(`${name} ${JSON.stringify(view.page)}`);
    for (const blockedView of new Set(active.flatMap((profile) => [...profile.blockedViews]))) {
      checkedCount++;
      if (render(blockedView).decision.mask === "clear")
        assert.fail(
          `seed ${seed}: ${JSON.stringify(blockedView.page)} is clear after\n${history.join("\n")}`,
        );
    }
  }
  return checkedCount;
}

test("a blocked title is never clear in any view", () => {
  const counts = Array.from({ length: SEED_COUNT }, (_, seed) => runSequence(seed));
  assert.ok(counts.reduce((a, b) => a + b) > SEED_COUNT * STEP_COUNT);
});
