import { type Finding, findingsOf, isError, type Report } from '../engine/report.js';
import { gridRows } from './grid.js';
import { narrowings } from './wording.js';

// What a Markdown report gives up, and in which order, to stay within its size.

export interface Room {
  /** How many findings are shown, and how many of them with their fix. Both count from the gravest. */
  readonly findings: number;
  readonly detailed: number;
  /** How many checkpoints with no finding are named. */
  readonly sound: number;
  /** How many checkpoints show what changed in them. */
  readonly changes: number;
  /** How many checkpoints the grid of targets has, and how many lines say where one no longer loads. */
  readonly rows: number;
  readonly narrowings: number;
  /** 1 while findings have links. */
  readonly links: number;
  readonly notes: number;
}

/** Errors outweigh warnings, and then new outweighs old. */
export const weight = (finding: Finding): number => (isError(finding) ? 4 : 2) + Number(finding.new !== false);

/** The gravest first. Among equals a problem comes once before it is repeated, and the checkpoints take turns. */
export function rankedFindings(report: Report): Finding[] {
  const seen = new Set<string>();
  return [...report.checkpoints, report]
    .flatMap(({ findings }) => findings.map((finding, turn) => ({ finding, turn })))
    .sort((a, b) => weight(b.finding) - weight(a.finding) || a.turn - b.turn)
    .map(({ finding }) => {
      const problem = `${finding.rule} ${finding.message}`;
      const isRepeat = seen.has(problem);
      seen.add(problem);
      return { finding, rank: 2 * weight(finding) - Number(isRepeat) };
    })
    .sort((a, b) => b.rank - a.rank)
    .map(({ finding }) => finding);
}

/** Ever smaller rooms. No error loses its place while a warning or a change has one. */
export function* rooms(report: Report): Iterable<Room> {
  const all = findingsOf(report);
  const { length } = report.checkpoints;
  const limits: [keyof Room, least: number][] = [
    ['rows', 20],
    ['changes', 10],
    ['narrowings', 20],
    ['detailed', 15],
    ['notes', 50],
    ['sound', 10],
    ['rows', 10],
    ['findings', all.filter(isError).length],
    ['changes', 0],
    ['sound', 0],
    ['rows', 0],
    ['narrowings', 0],
    ['detailed', 0],
    ['links', 0],
    ['notes', 10],
    ['findings', 20],
    ['notes', 0],
    ['findings', 0],
  ];
  let room: Room = {
    findings: all.length,
    detailed: all.length,
    sound: length,
    changes: length,
    rows: gridRows(report).length,
    narrowings: narrowings(report).length,
    links: 1,
    notes: report.notes.length,
  };
  yield room;
  for (const [part, least] of limits) {
    while (room[part] > least) {
      room = { ...room, [part]: Math.max(Math.floor(room[part] * 0.8), least) };
      yield room;
    }
  }
}
