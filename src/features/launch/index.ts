export type { LaunchProgress } from "./launcher";
export { createLaunchServices, type LaunchServices } from "./services";
export { bringCommits, missingCommits } from "./missing-commits";
export { movedBranch, readTips, type DependencyTips } from "./dependency-tips";
