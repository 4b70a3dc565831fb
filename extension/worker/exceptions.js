// A parent's exceptions. Each stores every known identifier of its title, so matching needs no
// server. A block covers each view that may be the title; an allow, each view that certainly is.
import { namesMatch } from "./names.js";

// The API truncates `candidates` to this length, so a full list may be incomplete.
const MAX_CANDIDATES = 8;

/** @template T @param {(T | null | undefined)[]} values */
const dedupe = (values) => /** @type {T[]} */ ([...new Set(values.filter(Boolean))]);

/** @param {string[]} first @param {string[]} second */
const intersects = (first, second) => first.some((value) => second.includes(value));

/** @param {ScrapedTitle & {key?: string}} page `imdb_id` is set by the page, a pick or a search.
 * @param {Answer} answer The server's answer. @returns {ViewIdentity} */
export function identifyView({ key, title, year, kind, imdb_id }, answer) {
  const { status, film, candidates = [] } = answer;
  const isExact = !answer.uncertain && !answer.edition;
  const exactFilm = isExact ? film : null;
  const candidateIds = candidates.map((candidate) => candidate.imdb_id);
  const exactYear = exactFilm?.year ?? year;
  return {
    title: (exactFilm?.title ?? title) + (exactYear ? ` (${exactYear})` : ""),
    imdbId: exactFilm?.imdb_id ?? (status === "offline" ? imdb_id : undefined),
    keys: dedupe([key]),
    possibleIds: dedupe([film?.imdb_id, imdb_id, ...candidateIds]),
    names: dedupe([title, film?.title]),
    year: exactYear,
    kind: (exactFilm && answer.kind) || kind,
    stated: { imdbId: imdb_id, year, kind },
    candidateIds: isExact && candidates.length < MAX_CANDIDATES ? candidateIds : [],
    isOffline: status === "offline",
  };
}

/** Returns false only if an id, a year or a kind rules out that `view` shows `title`.
 * @param {TitleIdentity} title @param {TitleIdentity & {stated?: ViewIdentity["stated"]}} view */
export function mayBeSameTitle(title, view) {
  if (intersects(title.keys, view.keys) || intersects(title.possibleIds, view.possibleIds))
    return true;
  // The server's match for a name-only card is a guess, so it rules nothing out.
  const { imdbId, year, kind } = view.stated ?? view;
  // A series may be shown with the year of any season.
  const isSeries = [title.kind, view.kind].includes("series");
  const isRuledOut =
    (imdbId && title.imdbId && imdbId !== title.imdbId) ||
    (kind && title.kind && kind !== title.kind) ||
    (year && title.year && !isSeries && Math.abs(year - title.year) > 1);
  return !isRuledOut && title.names.some((a) => view.names.some((b) => namesMatch(a, b)));
}

/** @param {TitleException} exception @param {TitleIdentity} view */
export function isSameTitle(exception, view) {
  return exception.imdbId
    ? exception.imdbId === view.imdbId
    : intersects(exception.keys, view.keys);
}

/** Returns the latest exception that covers `view`.
 * @param {TitleException[]} exceptions Oldest first. @param {ViewIdentity} view */
export function findException(exceptions, view) {
  /** @param {(allowed: TitleException) => boolean} matches */
  const findAllow = (matches) => exceptions.findLast((other) => other.allow && matches(other));
  const latest = exceptions.findLast((exception) =>
    (exception.allow ? isSameTitle : mayBeSameTitle)(exception, view),
  );
  if (latest) return latest;
  if (view.isOffline && !view.imdbId)
    return findAllow(
      (allowed) =>
        intersects(allowed.keys, view.keys) && mayBeSameTitle({ ...allowed, keys: [] }, view),
    );
  const allows = view.candidateIds.map((id) => findAllow(({ imdbId }) => imdbId === id));
  return allows.every(Boolean) ? allows[0] : undefined;
}

/** Returns `exceptions` with the one for `view` replaced.
 * @param {TitleException[]} exceptions @param {ViewIdentity} view
 * @param {boolean | null} allow Null only removes. @returns {TitleException[]} */
export function replaceException(exceptions, view, allow) {
  const replaced = exceptions.filter((exception) => isSameTitle(exception, view));
  const kept = exceptions.filter(
    (exception) =>
      !replaced.includes(exception) &&
      !(allow === false && exception.allow && mayBeSameTitle(view, exception)),
  );
  if (allow === null) return kept;
  const { title, imdbId, year, kind } = view;
  const [keys, possibleIds, names] = /** @type {const} */ (["keys", "possibleIds", "names"]).map(
    (field) => dedupe([view, ...replaced].flatMap((identity) => identity[field])),
  );
  return [...kept, { allow, title, imdbId, year, kind, keys, possibleIds, names }];
}
