// Translates V1's questions and permissions.
import type * as V1 from "@opencode-ai/sdk/v2/client";
import type { Answer, Permission, Question } from "../data/request";
import { editsOf } from "./steps";

export function toQuestion({ id, sessionID, questions }: V1.QuestionRequest): Question {
  const fields = questions.map(({ question, header, options, multiple, custom }, index) => ({
    key: `q${index}`,
    type: multiple ? ("multiselect" as const) : ("string" as const),
    title: header,
    description: question,
    custom: custom !== false,
    options: options.map(({ label, description }) => ({ value: label, label, description })),
  }));
  return { kind: "question", id, sessionId: sessionID, fields };
}

export function fromAnswer({ fields }: Question, answer: Answer): string[][] {
  return fields.map(({ key }) => [answer[key] ?? []].flat().map(String));
}

export function toPermission(request: V1.PermissionRequest): Permission {
  return {
    kind: "permission",
    id: request.id,
    sessionId: request.sessionID,
    action: request.permission,
    resources: request.patterns,
    saves: [...new Set(request.always)],
    savesUntilRestart: true,
    siblingsEndTurn: true,
    edits: editsOf(request.metadata, undefined),
    callId: request.tool?.callID,
  };
}
