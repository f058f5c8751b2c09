export type { Files } from "./interview-data";
export { findBlock, type BlockKind } from "./reading/find-block";
export { isUnclosed, listOf, parseLoosely, textOf, type Fields } from "./reading/loose-json";
export { withoutLeaks } from "./reply";
export { createInterviewServices, type InterviewServices } from "./services";
export { Spec } from "./spec";
export { isMarkdownPath } from "./spec-file";
