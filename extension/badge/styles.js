// Each status has distinct text and border; colour is redundant.
const BADGE_CSS = `
:host { all: initial; display: inline-block; }
button { all: unset; display: grid; gap: 4px; justify-items: start; cursor: pointer;
  font: 600 var(--matinee-size, 12px)/1.2 system-ui, sans-serif; direction: ltr; }
button:focus-visible { outline: 2px solid #fff; box-shadow: 0 0 0 5px #000; border-radius: 4px; }
div { display: flex; flex-wrap: wrap; gap: 4px; align-items: center; }
span { padding: .25em .6em; color: #fff; background: #17171c; border: 1px solid #c9c9d1;
  border-radius: 5px; box-shadow: 0 0 0 1px #000, 0 1px 4px #0008; }
small { padding: .15em .45em; font-size: .85em; color: #fff; background: #17171c; border-radius: 4px; }
.official { padding: .15em .4em; border-radius: 0; font-family: Georgia, serif; }
.predicted, .reviewed { color: #14110a; background: #ffd25e; border-color: #fff; font-weight: 700; }
.predicted { padding-inline: .75em; border-radius: 1em; }
.G, .PG { --tint: #9fe8b5; }
.R, .NC-17 { --tint: #ffa094; }
.predicted, .reviewed { background: var(--tint, #ffd25e); }
.reviewed { border: 3px double #14110a; padding-block: .1em; box-shadow: 0 0 0 1px #fff; }
.labelled { border-radius: 1em 2px 2px 1em; }
.pending { border-style: dotted; font-style: italic; }
.ambiguous { border-style: dashed; }
.unknown { background: #45454f; border-color: #45454f; }
.offline { background: repeating-linear-gradient(135deg, #17171c 0 5px, #45454f 5px 10px); }
.decision { color: #17171c; background: #fff; border-color: #fff; }
.over, .blocked { color: #fff; background: #b3261e; }`;

const CARD_CSS = `
:host { all: initial; }
section { position: fixed; inset: auto; margin: 0; box-sizing: border-box; padding: 16px;
  width: min(330px, 100vw - 16px); max-height: calc(100vh - 16px); overflow: auto; outline: 0;
  font: 14px/1.4 system-ui, sans-serif; color: #f4f4f6; background: #1d1d24; direction: ltr;
  border: 1px solid #55555f; border-radius: 12px; box-shadow: 0 10px 36px #000a;
  color-scheme: dark; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 17px; line-height: 1.25; }
p { margin: 8px 0 0; }
p:empty { margin: 0; }
.aside, dt { color: #bcbcc6; font-size: 13px; }
.decision { padding: 6px 10px; border-radius: 6px; background: #34343e; }
.decision small { display: block; margin-top: 2px; font-size: 13px; color: #d8d8e0; }
.over, .blocked { background: #7d211b; }
dl { display: grid; grid-template-columns: 1fr auto; gap: 3px; margin: 12px 0; }
dd { margin: 0; display: flex; gap: 8px; justify-content: end; font-size: 13px; }
i { font-style: normal; letter-spacing: 2px; color: #ffd25e; }
a { color: #ffd25e; }
.group { display: flex; flex-wrap: wrap; gap: 6px; margin-top: 12px; padding-top: 10px;
  border-top: 1px solid #3c3c46; }
.group p, textarea, .wide { width: 100%; margin: 0; box-sizing: border-box; text-align: left; }
button, textarea { font: inherit; font-size: 13px; color: inherit; background: #2c2c35;
  padding: 6px 10px; border: 1px solid #666672; border-radius: 6px; }
button { cursor: pointer; }
button:hover { border-color: #fff; }
.primary, [aria-pressed=true] { color: #14110a; background: #ffd25e; font-weight: 600; }
:focus-visible:not(section) { outline: 2px solid #fff; outline-offset: 1px; }`;
