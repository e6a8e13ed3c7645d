import { quote } from "../../../base/text/escape.js";
import { classify } from "../../effect.js";
import { effectOfRequest, effectOfSql } from "../../evidence/operations.js";
import { effectOfName } from "../../evidence/words.js";
import type { Classification, Effect } from "../../model.js";
import type { WorkflowNode } from "./graph.js";

/**
 * An export leaves out an operation that has its default value, so these say what the defaults do. Each is
 * a node's type, then `/resource` if the export names one, and `@1` where version 1 differs.
 */
const DEFAULTS: readonly (readonly [Effect, string])[] = [
  [
    "read",
    `airtable airtable/base awsS3 baserow dataTable/table dropbox/search ftp git github/organization
    github/repository github/user gmail/label gmail/thread googleAnalytics googleCalendar/calendar
    googleDrive/fileFolder googleSheets hackerNews hackerNews/all hackerNews/user microsoftOutlook/calendar
    microsoftOutlook/contact microsoftOutlook/event mongoDb n8n n8n/execution nocoDb notion/database
    notion/user readWriteFile redis s3 slack/user stripe telegram/chat telegram/file twitter/user youTube
    youTube/video`,
  ],
  [
    "write",
    `asana clickUp dataTable discord discord/message dropbox emailSend github github/file gitlab gmail
    gmail/draft gmail/label@1 gmail/message googleCalendar googleDocs googleDrive googleDrive/folder
    googleSheets/spreadsheet googleTasks hubspot jira jira/issueAttachment jira/issueComment linear linkedIn
    mattermost microsoftOutlook microsoftOutlook/draft microsoftSql microsoftTeams mySql notion notion/block
    notion/databasePage pipedrive postgres salesforce shopify slack slack/channel slack/file ssh/file supabase
    telegram todoist trello twilio twitter whatsApp wordpress zendesk`,
  ],
  ["destructive", "ssh ssh/command"],
];

const DEFAULT_EFFECTS = new Map(
  DEFAULTS.flatMap(([effect, keys]) => keys.split(/\s+/).map((key) => [key, effect])),
);

/** Nodes that do one thing, whatever their parameters. */
const FIXED_EFFECTS: readonly (readonly [RegExp, Effect])[] = [
  [/^tool(?:Calculator|Wikipedia|SerpApi|SearXng|WolframAlpha|Think|VectorStore)$/, "read"],
  [/^(?:rssFeedRead|readBinaryFiles?|dateTime|crypto|vectorStore\w+Load)$/, "read"],
  [/^vectorStore\w+Insert$/, "write"],
  [/^(?:executeCommand|writeBinaryFile)$/, "destructive"],
];

/** Operations that only read, although their words alone would not say so. */
const READING_OPERATION = /^(?:select|download|load|retrieve|info|history|status|keys|availability)/;

/** Operations whose word reads elsewhere, but that here mark as read or set a status. */
const WRITING_OPERATIONS = new Set(["rocketchat/read", "theHiveProject/status"]);

const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

/** In n8n, a value that starts with `=` is a template, and `{{ … }}` is filled in at run time. */
const isComputed = (value: string) => value.startsWith("=") && value.includes("{{");

/** What a node does. `name` is the name under which it is listed. */
export function effectOfNode(node: WorkflowNode, name: string): Classification {
  const { parameters } = node;
  // These do whatever their code, their workflow or their own tools do, so only words are left.
  if (/^(?:toolWorkflow|toolCode|code|agentTool)$/.test(node.type)) {
    return classify({ name, description: textOf(parameters.description ?? parameters.toolDescription) });
  }
  return { ...effectOfParameters(node), stated: "operation" };
}

function effectOfParameters(node: WorkflowNode): Classification {
  const { parameters } = node;
  const type = node.type.replace(/Tool$/, "");
  const fixed = FIXED_EFFECTS.find(([pattern]) => pattern.test(type))?.[1];
  if (fixed) return { effect: fixed, evidence: `the node ${type}` };

  if (/^(?:httpRequest|toolHttpRequest|facebookGraphApi)$/.test(type)) {
    const method =
      textOf(parameters.method ?? parameters.requestMethod ?? parameters.httpRequestMethod) ?? "GET";
    return effectOfRequest(method.replace(/^=/, ""), textOf(parameters.url)?.replace(/^=/, ""));
  }
  const operation = textOf(
    type.startsWith("vectorStore") ? (parameters.mode ?? "retrieve") : parameters.operation,
  );
  if (operation === undefined)
    return { effect: defaultEffect(type, node), evidence: `the default operation of ${type}` };
  if (isComputed(operation)) return { effect: "unknown", evidence: "the operation is chosen at run time" };
  if (operation === "executeQuery") return effectOfQuery(textOf(parameters.query) ?? "");

  const evidence = `the operation ${quote(operation)}`;
  if (WRITING_OPERATIONS.has(`${type}/${operation}`)) return { effect: "write", evidence };
  const effect = effectOfName(operation)?.effect ?? (READING_OPERATION.test(operation) ? "read" : "unknown");
  return { effect, evidence };
}

function defaultEffect(type: string, { parameters, version }: WorkflowNode): Effect {
  const resource = textOf(parameters.resource);
  const key = resource === undefined ? type : `${type}/${resource}`;
  return DEFAULT_EFFECTS.get(`${key}@${Math.floor(version)}`) ?? DEFAULT_EFFECTS.get(key) ?? "unknown";
}

function effectOfQuery(query: string): Classification {
  const sql = query.replace(/^=/, "");
  if (isComputed(query) && sql.trimStart().startsWith("{{")) {
    return { effect: "destructive", evidence: "runs SQL that is chosen at run time" };
  }
  const found = effectOfSql(sql) ?? { effect: "unknown", evidence: "SQL that could not be read" };
  // n8n pastes the model's text into the query as it is, so that text can end the SELECT.
  const isSteered = found.effect === "read" && isComputed(query) && /\$fromAI\b/i.test(sql);
  return isSteered ? { effect: "unknown", evidence: "SQL that holds the model's text" } : found;
}
