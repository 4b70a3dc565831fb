// ../test_rules.py runs the same cases against the server's readers of extension/rules/.
import assert from "node:assert/strict";
import { test } from "node:test";
import { getAgeLimits } from "../../../extension/pages/age-limits.js";
import labelRules from "../../../extension/rules/labels.json" with { type: "json" };
import { mapLabelToCertificate, setLabelRules } from "../../../extension/worker/labels.js";
import { compareWithLimits } from "../../../extension/worker/limits.js";
import ageLimitCases from "./age-limit-cases.json" with { type: "json" };
import labelCases from "./label-cases.json" with { type: "json" };
import limitCases from "./limit-cases.json" with { type: "json" };

setLabelRules(labelRules);

for (const { labels, certificate } of labelCases) {
  test(`labels map to ${certificate}`, () => {
    for (const label of labels) assert.equal(mapLabelToCertificate(label), certificate, label);
  });
}

for (const { ages, ...expected } of ageLimitCases) {
  test(`ages ${ages} map to their limits`, () => {
    for (const age of ages) assert.deepEqual(getAgeLimits(age), expected);
  });
}

for (const { name, answer, age, expected } of limitCases) {
  test(name, () => assert.deepEqual(compareWithLimits(answer, getAgeLimits(age)), expected));
}

test("editing a profile's topics does not change the table", () => {
  getAgeLimits(5).topics.violence = 3;
  assert.equal(getAgeLimits(5).topics.violence, 1);
});
