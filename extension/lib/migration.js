export const SETTINGS_VERSION = 2;

/** Version 1 stored exceptions by one key: an IMDb id, `service:id` or `service:name|year`.
 * @param {[string, {title: string, allow: boolean}]} entry @returns {TitleException} */
function migrateException([key, { title, allow }]) {
  const imdbId = key.match(/^tt\d+$/)?.[0];
  const year = imdbId ? title.match(/ \((\d{4})\)$/) : key.match(/\|(\d{4})$/);
  return {
    allow,
    title,
    ...(imdbId && { imdbId }),
    ...(year && { year: Number(year[1]) }),
    keys: imdbId ? [] : [key],
    possibleIds: imdbId ? [imdbId] : [],
    names: [imdbId && year ? title.slice(0, year.index) : title],
  };
}

/** Returns `settings` in the current format. @param {Settings} settings @returns {Settings} */
export function migrateSettings(settings) {
  const profiles = settings.profiles.map((profile) => {
    if (Array.isArray(profile.exceptions)) return profile;
    const exceptions = Object.entries(/** @type {{}} */ (profile.exceptions)).map(migrateException);
    // Their order was not stored. Blocks go last, so they take precedence in a conflict.
    return { ...profile, exceptions: exceptions.sort((a, b) => Number(b.allow) - Number(a.allow)) };
  });
  return { ...settings, version: SETTINGS_VERSION, profiles };
}
