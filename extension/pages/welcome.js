import { buildLevels } from "../lib/scale.js";
import { loadSettings, watchSettings } from "../lib/settings.js";
import { getById, buildServerForm } from "./forms.js";
import { buildPrivateWindowNotice } from "./private-windows.js";

/** @type {[Answer, string][]} */
const LEGEND = [
  [
    {
      status: "predicted",
      rating: "PG-13",
      ceiling: "R",
      basis: ["plot"],
      topics: buildLevels(1, 2, 2, 0, 1),
    },
    "A prediction, and what it rests on: probably PG-13, possibly R.",
  ],
  [{ status: "official", rating: "PG", ceiling: "PG" }, "The film’s official rating."],
  [{ status: "reviewed", rating: "PG", ceiling: "PG" }, "A moderator’s verdict."],
  [{ status: "labelled", label: "TV-14", rating: "PG-13", ceiling: "PG-13" }, "A TV or age label."],
  [{ status: "pending" }, "An answer is on its way."],
  [{ status: "ambiguous" }, "Several titles share the name. You can pick."],
  [{ status: "unknown" }, "No answer, which does not mean mild."],
  [{ status: "offline" }, "Your server cannot be reached."],
];

const form = buildServerForm((await loadSettings()).server);
const linkText = "Unlock the settings to change the server.";
const link = buildElement("a", { href: "options.html" }, linkText);

// This page can change the server, so it must not bypass the PIN.
async function renderServerSection() {
  const content = (await loadSettings()).pin ? link : form;
  if (!content.isConnected) getById("server").replaceChildren(content);
}
renderServerSection();
watchSettings(renderServerSection);
getById("private-windows").append(await buildPrivateWindowNotice());

for (const [answer, meaning] of LEGEND) {
  const badge = new MatineeBadge({ answer, title: "An example" });
  getById("legend").append(buildElement("dt", {}, badge.element), buildElement("dd", {}, meaning));
}
