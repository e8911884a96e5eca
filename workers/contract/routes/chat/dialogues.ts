import { z } from "zod";
import { AppCall, AppContext, AppEvent, AppRead } from "../../chat/app-requests.ts";
import { Comparison, NewComparison } from "../../chat/comparisons.ts";
import {
  Dialogue,
  DialogueFields,
  DialogueQuery,
  ExportQuery,
  FirstTurn,
  FirstTurnSummary,
  InputAnswer,
  NewTurn,
  PlannedTurn,
  TraceQuery,
  TurnEnding,
  TurnSummary,
} from "../../chat/dialogues.ts";
import { DialogueRecord } from "../../chat/records.ts";
import { TraceEntry } from "../../chat/trace.ts";
import { JsonObject, PageQuery, pageOf } from "../../common.ts";
import { ApprovalErrorBody } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { ToolResult } from "../../protocol/mcp.ts";
import { ReadResourceResult, ResourceRef } from "../../protocol/resources.ts";
import type { RouteTable } from "../declaration.ts";

export const EVENT_STREAM = "text/event-stream";

/** The routes for dialogues and their turns. */
export const DIALOGUE_ROUTES = {
  "POST /dialogues": {
    summary: "Begin a dialogue",
    access: "user",
    body: DialogueFields,
    status: 201,
    response: Dialogue,
  },
  "GET /dialogues": {
    summary: "List or search your dialogues",
    access: "user",
    query: DialogueQuery,
    response: pageOf(Dialogue),
  },
  "GET /dialogues/{id}": { summary: "Read a dialogue", access: "user", response: Dialogue },
  "PATCH /dialogues/{id}": {
    summary: "Change a dialogue's title, model, servers or instructions",
    access: "user",
    body: DialogueFields,
    response: Dialogue,
  },
  "DELETE /dialogues/{id}": { summary: "Delete a dialogue with its records, traces and files", access: "user" },
  "GET /dialogues/{id}/records": {
    summary: "Read a dialogue's records, oldest first",
    access: "user",
    query: PageQuery,
    response: pageOf(DialogueRecord),
  },
  "GET /dialogues/{id}/turns": {
    summary: "Read how each turn ended, oldest first",
    access: "user",
    query: PageQuery,
    response: pageOf(TurnEnding),
  },
  "GET /dialogues/{id}/trace": {
    summary: "Read a turn's exchanges with the model and the servers",
    access: "user",
    query: TraceQuery,
    response: pageOf(TraceEntry),
  },
  "GET /dialogues/{id}/export": {
    summary: "Export a dialogue",
    access: "user",
    query: ExportQuery,
    produces: ["application/json", "text/markdown"],
  },
  "GET /dialogues/{id}/files/{fileId}": {
    summary: "Read an image, an attachment or a whole tool result",
    access: "user",
    produces: ["*/*"],
  },
  "POST /dialogues/{id}/resources/read": {
    summary: "Read a resource in the dialogue's session with its server",
    access: "user",
    rate: "inspections",
    body: ResourceRef.strict(),
    response: ReadResourceResult,
  },
  "POST /dialogues/{id}/turns": {
    summary: "Send a message, or call a tool by hand, and follow the turn",
    access: "user",
    rate: "turns",
    body: NewTurn,
    bodyLimit: LIMITS.turnBodyBytes,
    response: TurnSummary,
    produces: [EVENT_STREAM],
  },
  "POST /dialogues/{id}/prepare": {
    summary: "Shake hands with a dialogue's session-based servers ahead of its next turn",
    access: "user",
    rate: "inspections",
    status: 204,
  },
  "POST /turns": {
    summary: "Begin a dialogue with its first turn, and follow the turn",
    access: "user",
    rate: "turns",
    body: FirstTurn,
    bodyLimit: LIMITS.turnBodyBytes,
    response: FirstTurnSummary,
    produces: [EVENT_STREAM],
  },
  "POST /turns/prepare": {
    summary: "Shake hands with session-based servers ahead of a first turn",
    access: "user",
    rate: "inspections",
    body: PlannedTurn,
    status: 204,
  },
  "POST /comparisons": {
    summary: "Send one message to several models, each in a new dialogue",
    access: "user",
    rate: "turns",
    body: NewComparison,
    bodyLimit: LIMITS.turnBodyBytes,
    status: 201,
    response: Comparison,
  },
  "GET /comparisons/{id}": { summary: "Read a comparison's dialogues", access: "user", response: Comparison },
  "POST /dialogues/{id}/answers": {
    summary: "Answer one request of a turn, and follow the turn from there",
    access: "user",
    body: InputAnswer,
    response: TurnSummary,
    produces: [EVENT_STREAM],
  },
  "GET /dialogues/{id}/events": {
    summary: "Follow the latest turn, from its start or after Last-Event-ID",
    access: "user",
    produces: [EVENT_STREAM],
  },
  "POST /dialogues/{id}/stop": { summary: "Stop the turn", access: "user", rate: "none", response: Dialogue },
  "POST /dialogues/{id}/apps/{callId}/calls": {
    summary: "Call a tool of an app's own server, on the app's behalf",
    access: "user",
    rate: "apps",
    body: AppCall,
    response: ToolResult,
    error: ApprovalErrorBody,
  },
  "POST /dialogues/{id}/apps/{callId}/reads": {
    summary: "List or read the resources of an app's own server, on the app's behalf",
    access: "user",
    rate: "apps",
    body: AppRead,
    response: JsonObject,
  },
  "PUT /dialogues/{id}/apps/{callId}/context": {
    summary: "Set what an app tells the model with the next message",
    access: "user",
    rate: "apps",
    body: AppContext,
    response: z.object({ text: z.string() }),
  },
  "POST /dialogues/{id}/apps/{callId}/events": {
    summary: "Add to the trace what an app did in the page",
    access: "user",
    rate: "apps",
    body: AppEvent,
    status: 204,
  },
} satisfies RouteTable;
