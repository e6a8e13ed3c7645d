import type { AnyRule } from "../src/check/rule.js";
import { urlOf } from "../src/base/package.js";
import AC000 from "./schema/rule.js";
import AC001 from "./syntax/rule.js";
import AC002 from "./misspelled-key/rule.js";
import AC003 from "./ambiguous-scalar/rule.js";
import AC004 from "./not-checked/rule.js";
import AC005 from "./bad-suppression/rule.js";
import AC101 from "./write-without-side-effect/rule.js";
import AC102 from "./side-effect-without-permission/rule.js";
import AC103 from "./capability-as-permission/rule.js";
import AC110 from "./wildcard-permission/rule.js";
import AC111 from "./permission-exceeds-resource/rule.js";
import AC112 from "./undeclared-resource/rule.js";
import AC113 from "./unenforceable-declaration/rule.js";
import AC201 from "./high-risk-without-approval/rule.js";
import AC210 from "./approval-guards-nothing/rule.js";
import AC211 from "./understated-risk/rule.js";
import AC212 from "./condition-not-evaluable/rule.js";
import AC213 from "./backtracking-pattern/rule.js";
import AC214 from "./constant-condition/rule.js";
import AC301 from "./vague-idle-behavior/rule.js";
import AC302 from "./irreversible-without-approval/rule.js";
import AC310 from "./contradictory-lifecycle/rule.js";
import AC311 from "./missing-lifecycle/rule.js";
import AC312 from "./unsafe-retry/rule.js";
import AC313 from "./unbounded-autonomy/rule.js";
import AC401 from "./dependency-without-recovery/rule.js";
import AC601 from "./unobserved-side-effect/rule.js";
import AC701 from "./guardrails-need-1-2/rule.js";
import AC702 from "./malformed-guardrails/rule.js";
import AC710 from "./impossible-limit/rule.js";
import AC711 from "./ineffective-constraint/rule.js";
import AC712 from "./ignored-control/rule.js";
import AC801 from "./redundant-provisional/rule.js";
import AC810 from "./provisional-contract/rule.js";
import AC901 from "./undeclared-tool/rule.js";
import AC902 from "./missing-tool/rule.js";
import AC903 from "./open-tool-set/rule.js";
import AC904 from "./understated-tool/rule.js";
import AC905 from "./bad-binding/rule.js";
import AC906 from "./undeclared-action/rule.js";
import AC907 from "./unmeasured-constraint/rule.js";
import AC908 from "./misspelled-table/rule.js";
import AC909 from "./unknown-argument/rule.js";
import AC910 from "./failing-test/rule.js";
import AC911 from "./shell-injection/rule.js";
import AC912 from "./sql-injection/rule.js";
import AC913 from "./code-injection/rule.js";
import AC914 from "./unconfined-argument/rule.js";
import AC921 from "./unrestricted-agent/rule.js";
import AC922 from "./exposed-agent/rule.js";
import AC923 from "./ineffective-permission/rule.js";

export const RULES: readonly AnyRule[] = [
  AC000,
  AC001,
  AC002,
  AC003,
  AC004,
  AC005,
  AC101,
  AC102,
  AC103,
  AC110,
  AC111,
  AC112,
  AC113,
  AC201,
  AC210,
  AC211,
  AC212,
  AC213,
  AC214,
  AC301,
  AC302,
  AC310,
  AC311,
  AC312,
  AC313,
  AC401,
  AC601,
  AC701,
  AC702,
  AC710,
  AC711,
  AC712,
  AC801,
  AC810,
  AC901,
  AC902,
  AC903,
  AC904,
  AC905,
  AC906,
  AC907,
  AC908,
  AC909,
  AC910,
  AC911,
  AC912,
  AC913,
  AC914,
  AC921,
  AC922,
  AC923,
].map((rule) => ({ ...rule, url: urlOf(`rules/${rule.name}/README.md`) }));
