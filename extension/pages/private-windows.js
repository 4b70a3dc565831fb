const IS_FIREFOX = location.protocol === "moz-extension:";
const STEPS = IS_FIREFOX
  ? "Open about:addons, choose Matinee, and set “Run in Private Windows” to Allow."
  : "Open chrome://extensions, press Details under Matinee, and turn on “Allow in Incognito”.";

/** Returns a notice that says whether Matinee runs in private windows, and how to allow it. */
export async function buildPrivateWindowNotice() {
  if (await chrome.extension.isAllowedIncognitoAccess())
    return buildParagraph("good", "Matinee also runs in private windows.");
  const heading = buildElement("strong", {}, "Matinee is off in private windows, ");
  return buildParagraph("notice", heading, `so nothing is blurred there. ${STEPS}`);
}
