import assert from "node:assert/strict";
import { test } from "node:test";
import { getHostPattern, parseOrigin, parseProfileName } from "../../../extension/lib/settings.js";
import { buildQuery } from "../../../extension/worker/lookup.js";

test("a typed address is parsed into an origin", () => {
  assert.equal(parseOrigin(" 127.0.0.1:8000/films/ "), "http://127.0.0.1:8000");
  assert.equal(getHostPattern("http://127.0.0.1:8000"), "http://127.0.0.1/*");
  for (const input of ["", "my server", "ftp://example.test", "http://user@example.test"]) {
    assert.throws(() => parseOrigin(input), /not a web address/);
  }
});

test("a profile name must be non-blank and unique", () => {
  const others = [{ name: "Ada Mae" }];
  assert.equal(parseProfileName("  Ben ", others), "Ben");
  for (const input of ["   ", "\u200b"])
    assert.throws(() => parseProfileName(input, others), /a name/);
  assert.throws(() => parseProfileName(" ada  MAE", others), /already/);
});

test("a query omits values that the server would reject", () => {
  const scraped = { title: "A".repeat(400), year: 1800, imdb_id: "tt1", id: "1".repeat(101) };
  const { title, year, imdb_id, service_id } = buildQuery("netflix", scraped);
  assert.equal(title.length, 300);
  assert.deepEqual([year, imdb_id, service_id], [undefined, undefined, undefined]);
});
