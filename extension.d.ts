// Types for extension/. That directory holds only shipped files.

type Rating = "G" | "PG" | "PG-13" | "R" | "NC-17";
type Kind = "film" | "series";
type Topic = "sex" | "violence" | "profanity" | "substances" | "frightening";
/** From 0 (none) to 3 (severe). */
type Levels = Record<Topic, number>;
type Status =
  | "official"
  | "reviewed"
  | "predicted"
  | "labelled"
  | "pending"
  | "ambiguous"
  | "unknown"
  | "offline";

interface Film {
  imdb_id: string;
  title: string;
  year: number | null;
}

interface Candidate extends Film {
  kind: Kind;
  status: Status;
  rating: Rating | null;
  ceiling: Rating | null;
  directors?: string[];
  runtime_minutes?: number | null;
}

/** The episodes that a series' answer rests on. */
interface Coverage {
  episodes_read: number;
  episode_count: number | null;
  seasons_read: number[];
  season_count: number | null;
  is_representative: boolean;
}

/** One result of POST /api/v1/lookup, plus the fields that the worker adds. */
interface Answer {
  status: Status;
  film?: Film | null;
  kind?: Kind | null;
  rating?: Rating | null;
  ceiling?: Rating | null;
  topics?: Levels | null;
  topic_ceilings?: Levels | null;
  label?: string | null;
  /** For a prediction, the mildest ceiling that a label may give it. */
  floor?: Rating | null;
  basis?: ("dialogue" | "plot" | "certificates")[];
  tv_rating?: string | null;
  coverage?: Coverage | null;
  today?: Rating | null;
  edition?: string | null;
  uncertain?: boolean;
  candidates?: Candidate[];
  reason?: string | null;
  wait_seconds?: number | null;
  /** The page label, if it is stricter than the server's answer. */
  stricterLabel?: string;
  /** A page label that can exceed a limit but not satisfy one. */
  floorLabel?: string;
  /** True for an expired cache entry, used because the request failed. */
  stale?: boolean;
  /** True if the parent picked this film among the candidates. */
  picked?: boolean;
}

/** The metadata scraped from a page for one title. */
interface ScrapedTitle {
  title: string;
  id?: string;
  imdb_id?: string;
  /** The id in the element's link to the player. */
  playerId?: string;
  year?: number;
  kind?: Kind;
  /** Candidate page labels; the first that maps to a certificate is used. */
  labels?: string[];
  /** True if scraped from a view; the metadata is then stored for the title's cards. */
  reveals?: boolean;
  /** True if scraped from the title's own page. */
  opened?: boolean;
}

/** One item of a lookup request. */
interface LookupQuery {
  title?: string;
  year?: number;
  kind?: Kind;
  imdb_id?: string;
  service?: string;
  service_id?: string;
}

/** The content of rules/labels.json. */
interface LabelRules {
  certificate_by_label: Record<string, Rating>;
  unrated_labels: string[];
  tv_descriptor_pattern: string;
  country_pattern: string;
  countries: Record<string, { names: string[]; labels: Record<string, string[]> }>;
  age_pattern: string;
  age_ranges: { min_age: number; certificate: Rating }[];
  topic_ceilings_by_label: Record<string, Levels>;
}

type MaskMode = "clear" | "blur" | "hide";

type Activation = "open" | "play";
type LimitCause =
  | "within"
  | "rating"
  | "topics"
  | "no_topics"
  | "no_ceiling"
  | "uncertain"
  | "edition"
  | "ambiguous"
  | "pending"
  | "unlisted"
  | "offline"
  | "exception"
  | "related_exception";

/** Every known identifier of one title. */
interface TitleIdentity {
  /** For display. */
  title: string;
  /** Set only for an exact match: not ambiguous, uncertain or another edition. */
  imdbId?: string;
  /** The `getTitleKey` of each listing. */
  keys: string[];
  /** The IMDb ids of all titles that it may be. */
  possibleIds: string[];
  names: string[];
  year?: number;
  kind?: Kind;
}

/** The title that one card, view or search result shows. */
interface ViewIdentity extends TitleIdentity {
  /** The values that come from the page or from a pick, not from the server's match. */
  stated: Pick<TitleIdentity, "imdbId" | "year" | "kind">;
  /** All candidates of an ambiguous match; empty if the list may be incomplete. */
  candidateIds: string[];
  isOffline: boolean;
}

interface TitleException extends TitleIdentity {
  allow: boolean;
}

type GuardedAction =
  | { type: Activation; tabId?: number; view?: ViewIdentity }
  | { type: "pick"; key: string; imdbId: string | null }
  | { type: "exception"; view: ViewIdentity; allow: boolean | null; profileIds: string[] };

/** An action that waits for the PIN, in session storage. */
interface ApprovalRequest {
  action: GuardedAction;
  description: string;
  windowId?: number;
  isApproved?: boolean;
}

/** The result of comparing an answer with the active profiles' limits. */
interface LimitDecision {
  state: "passed" | "allowed" | "unchecked" | "offline" | "over" | "blocked";
  cause: LimitCause;
  mask: MaskMode;
  message: string;
}

/** The data that a badge and its card render. */
interface BadgeData {
  answer: Answer;
  /** The name on the page, used when no film was matched. */
  title?: string;
  /** The server's origin, for the link to the film's page. */
  server?: string;
  decision?: LimitDecision | null;
  view?: ViewIdentity;
  /** The kind of flag that this browser sent for this answer. */
  sentReportKind?: string;
}

interface LookupResult extends BadgeData {
  /** True if `Settings.showOfficial` suppresses this badge. */
  isBadgeHidden?: boolean;
  /** Milliseconds since the epoch. */
  expiresAt: number;
}

interface PlayerResult extends LookupResult {
  /** Undefined if the title could not be identified. */
  scraped?: ScrapedTitle;
  /** True if Play was approved for this title just before. */
  isApproved?: boolean;
}

/** One markup pattern that a site uses for titles. */
interface TitleLayout {
  selector: string;
  /** Returns null or undefined if `root` is not a film or series. */
  scrapeTitle(root: HTMLElement): ScrapedTitle | null | undefined;
  /** Selects the artwork that anchors the badge; defaults to the root. */
  anchorSelector?: string;
  /** Selects the heading or logo that the badge follows. Overrides `anchorSelector`. */
  headingSelector?: string;
  /** True if the whole page is about this title. */
  isPage?: boolean;
}

interface SiteAdapter {
  service: string;
  cards: TitleLayout[];
  /** Detail views, hover previews and billboards. */
  views: TitleLayout[];
  /** Selects the controls in a view that start playback. */
  playSelector?: string;
  /** Matches the URLs (path and fragment) that always show titles. */
  titlePagePattern: RegExp;
  /** Matches the player's URLs (path and fragment). Its first group, if any, is the id. */
  playerPattern?: RegExp;
  /** Matches the query string with which a title's own page starts playback. */
  autoplayPattern?: RegExp;
  /** Where "Go back" leads from the player; defaults to "/". */
  homeUrl?: string;
}

/** The state of one DOM element that shows a title. */
interface TitleEntry {
  root: HTMLElement;
  layout: TitleLayout;
  isCard: boolean;
  /** Undefined until scraped; null if the element is not a title. */
  scraped?: ScrapedTitle | null;
  result?: LookupResult;
  badge?: MatineeBadge;
  maskedElement?: HTMLElement;
  hasPrompted?: boolean;
}

interface Profile {
  id: string;
  name: string;
  age: number;
  limit: Rating;
  /** The highest level allowed; a topic that is absent has no limit. */
  topics: Partial<Levels>;
  over: "blur" | "hide";
  unchecked: MaskMode;
  /** Titles that the parent allowed or blocked for this child, oldest first. */
  exceptions: TitleException[];
}

interface Settings {
  version: number;
  server: string;
  showOfficial: boolean;
  profiles: Profile[];
  /** Ids of the active profiles. */
  watching: string[];
  /** The IMDb id chosen for each ambiguous card. */
  picks: Record<string, string>;
  jellyfin: string[];
  pin: { salt: string; hash: string } | null;
}

interface PageSummary {
  service: string;
  /** The count of unchecked titles by cause, with the server's reason for the first. */
  causes: Partial<Record<LimitCause, { count: number; reason?: string | null }>>;
  hidden: { scraped: ScrapedTitle; badgeData: BadgeData }[];
  statuses: Partial<Record<Status, number>>;
  decisions: Partial<Record<LimitDecision["state"], number>>;
  /** "offline", or "noTitles" if a page that matches `titlePagePattern` has none. */
  warning: string;
}
