const VARIANT_SUFFIX =
  /season|staffel|saison|temporada|stagione|unrated|extended|cut$|edition|version|trailer|teaser/;

/** Returns the lowercase words of `name`, without accents or a trailing bracketed note.
 * @param {string} name */
function tokenizeName(name) {
  const text = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const baseName = text.replace(/(?<=\S)\s*[([].*/, "").replaceAll("&", " and ");
  return baseName.replace(/^(the|an?) /, "").match(/[\p{L}\d]+/gu) ?? [baseName];
}

/** Returns true if `long` is `short`, optionally followed by a season or an edition.
 * @param {string[]} long @param {string[]} short */
function extendsName(long, short) {
  const prefix = short.join("");
  const endIndex = long.findIndex((_, i) => long.slice(0, i + 1).join("") === prefix);
  const suffix = long.slice(endIndex + 1).join("");
  return endIndex >= 0 && (!suffix || VARIANT_SUFFIX.test(suffix));
}

/** Returns true if the names are equal, or one adds a season, an edition or a bracketed note.
 * @param {string} first @param {string} second */
export function namesMatch(first, second) {
  const [firstWords, secondWords] = [first, second].map(tokenizeName);
  return extendsName(firstWords, secondWords) || extendsName(secondWords, firstWords);
}
