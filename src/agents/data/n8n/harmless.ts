/** The parts of an n8n node's parameters that give no authority. */
import { isList, isMap } from "../../../base/data.js";
import { wordSet } from "../../../contract/verbs.js";
import { isAiNode, type WorkflowNode } from "./graph.js";

/** Descriptions, retries and the shape of the output. */
const EVERYWHERE = wordSet(`toolDescription descriptionType timeout maxRetries batching simple simplify
  simplifyOutput appendAttribution includeLinkToWorkflow autoSaveHighlightedData`);

const MESSAGE_TEXTS =
  wordSet(`text message subject title description summary content body html caption comment
  textBody bodyContent blocksUi emailType emailFormat parse_mode disable_web_page_preview messageButtonLabel
  responseFormTitle responseFormDescription responseFormButtonLabel responseFormCustomCss`);

/** What these send is read by a program, so it may be a command. */
const SENDS_DATA = /^(?:httpRequest|toolHttpRequest|graphql|awsS[nq]s|kafka|mqtt|rabbitmq|amqp)(?:Tool)?$/;

/** Prompts, the model, sampling, names, streaming and telemetry. */
const IN_AI_NODES = wordSet(`prompt promptType messages responses input instructions system systemMessage
  customizeSystemMessage humanMessage humanMessageTemplate prefix prefixPrompt suffix suffixChat suffixPrompt
  model modelId modelName modelSource needsFallback numberInputs rules responsesApiEnabled
  temperature topP topK topLogprobs frequencyPenalty presencePenalty frequency_penalty presence_penalty
  repeatPenalty randomSeed stop maxTokens maxTokensToSample maxOutputTokens maxTokensFromMemory numPredict
  numCtx keepAlive reasoning reasoningEffort reasoning_effort effort think thinking thinkingBudget
  thinkingMode serviceTier promptCaching promptCacheKey format responseFormat textFormat jsonOutput
  hasOutputParser returnIntermediateSteps name toolName enableStreaming streaming tracingMetadata`);

/** Whether a parameter, or a member of a collection such as `options`, is harmless. */
export const isHarmless = (node: WorkflowNode, name: string) =>
  EVERYWHERE.has(name) ||
  (MESSAGE_TEXTS.has(name) && !SENDS_DATA.test(node.type)) ||
  (IN_AI_NODES.has(name) && isAiNode(node));

/** The description in `$fromAI("to", "Who gets it")`. */
const ARGUMENT_DESCRIPTION = /(\$fromAI\(\s*["'`][\w-]*["'`])\s*,\s*(["'`])(?:\\.|(?!\2)[^\\])*\2/gi;

/** A value without what the editor keeps only to display it, and without descriptions for the model. */
export function essenceOf(node: WorkflowNode, value: unknown): unknown {
  if (typeof value === "string") return value.replace(ARGUMENT_DESCRIPTION, "$1");
  if (isList(value)) return value.map((item) => essenceOf(node, item));
  if (!isMap(value)) return value;
  // A resource locator also holds how its value was picked, and the name and the link that were shown.
  if (value.__rl === true) return essenceOf(node, value.value);
  const isShown = (key: string) =>
    key.startsWith("cachedResult") ||
    (key === "schema" && "mappingMode" in value) ||
    (key === "description" && isAiNode(node));
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (isShown(key) ? [] : [[key, essenceOf(node, inner)]])),
  );
}
