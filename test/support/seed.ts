import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.ACLINT_SEED ?? 20261225) });
