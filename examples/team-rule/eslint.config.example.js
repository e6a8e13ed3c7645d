import aclint, { createPlugin } from "aclint/eslint";
import { hasOwner } from "./has-owner.js";

export default [...aclint.configs.recommended, ...createPlugin("acme", [hasOwner]).configs.recommended];
