/** The words that say which files, and which parts of a file, are worth evaluating. */
import { FRAMEWORKS } from "./frameworks/index.js";

/** "tool", but not as in `tooltip`, `toolbar`, `functools` or `devtools`, nor as in `toolCall`, which is code that runs tools. */
const TOOL =
  /tool(?<!functool|itertool|setuptool|devtool|dev-tool|reduxjs\/tool)(?!tip|bar|ing|chain|[ _-]?(?:call|result|return|fail|use\b|output|invocation|part|message|error))|mcp/;

const LONG_WORDS = [/input_?schema|guardrail/, ...FRAMEWORKS.flatMap(({ words }) => words ?? [])];
const anyOf = (patterns: readonly RegExp[], flags: string) =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

export const TOOL_WORDS = anyOf([TOOL, ...LONG_WORDS], "gi");

/** A search skips ahead by the length of its shortest word, so two are quicker than one. */
const SEARCHES = [anyOf([TOOL], "i"), anyOf(LONG_WORDS, "i")];
export const hasToolWords = (text: string) => SEARCHES.some((words) => words.test(text));

/** The keys of a home-made tool, in a file that may never say "tool". */
export const hasSchemaKeys = (text: string) =>
  /\bdescription["']?\s*[:=]/.test(text) && /\b(?:parameters|schema)["']?\s*[:=]/.test(text);

/** An agent may have no tools of its own, and only hand off to others or run them. */
export const makesAgents = (text: string) =>
  /(?:Agent|Crew|Runner|Guardrails|create_\w*agent|interrupt_?[bB]efore)\s?[([<.=:]/.test(text) &&
  (/^from agents\b/m.test(text) || MODEL_WORDS.test(text));

/** What a manifest or a file says if its package talks to a model. */
export const MODEL_WORDS =
  /openai|anthropic|claude|gemini|genai|generative-?ai|ollama|litellm|openrouter|mistral|groq|cohere|bedrock|deepseek|langchain|langgraph|langroid|llama|crewai|pydantic.ai|mastra|google.adk|ai-sdk|"ai"|modelcontextprotocol|\bmcp\b|fastmcp|chat\/completions|tool_calls|\bllms?\b/i;
