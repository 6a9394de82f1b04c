import { figuresOf, formatCost, formatHitRate, formatPeriod, headlineOf, inputOf } from "../../doctor/format.js";
import type { LogFinding, Report } from "../../doctor/report.js";
import { formatCount, plural } from "../../text/words.js";
import { type Colors, coloredSeverity, printable } from "../terminal.js";

const LONGEST_QUOTE = 240;

export function reportAsText(report: Report, colors: Colors): string {
  const sections = [overview(report, colors), ...report.findings.map((each) => findingLines(each, colors))];
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}

function overview(report: Report, { bold, dim }: Colors): string[] {
  const { conversations, failed, tokens, cost, avoidableCost } = report.summary;
  const { cacheRead, cacheWrite, uncached } = tokens;
  const rows = {
    Run: [
      plural(conversations, "conversation"),
      failed > 0 && `${plural(failed, "request")} failed`,
      formatPeriod(report.summary),
    ],
    Input: [
      `${plural(inputOf(tokens), "token")}: ${formatCount(cacheRead)} read from cache (${formatHitRate(tokens)})`,
      `${formatCount(cacheWrite)} written`,
      `${formatCount(uncached)} uncached`,
    ],
    Cost: [
      cost > 0 && `${formatCost(cost)} at list prices`,
      avoidableCost > 0 && `${formatCost(avoidableCost)} of it avoidable`,
    ],
  };
  const lines = Object.entries(rows).map(([label, parts]) => [label, parts.filter(Boolean).join(", ")] as const);
  return [
    bold(headlineOf(report)),
    ...lines.filter(([, text]) => text).map(([label, text]) => `  ${dim(label.padEnd(6))}${text}`),
  ];
}

function findingLines(finding: LogFinding, colors: Colors): string[] {
  const { severity, rule, title, hint, example } = finding;
  const { place, conversation, turn, path, message, apiError, excerpt, diff } = example;
  const { bold, dim, red, green } = colors;
  const lines = [
    `${coloredSeverity(severity, colors)} ${bold(printable(title))} ${dim(`(${rule})`)}`,
    figuresOf(finding).join(", "),
    dim(printable(`${place}, conversation ${conversation}, turn ${turn}${path ? `, at ${path}` : ""}`)),
    printable(message),
    apiError && `${dim("API:")} ${oneLine(apiError)}`,
    excerpt && dim(`| ${oneLine(excerpt)}`),
    diff?.before && red(`- ${oneLine(diff.before)}`),
    diff?.after && green(`+ ${oneLine(diff.after)}`),
    `${dim("hint:")} ${printable(hint)}`,
  ];
  return lines.filter(Boolean).map((line, index) => (index === 0 ? `${line}` : `  ${line}`));
}

function oneLine(text: string): string {
  const joined = text.replace(/\r?\n\s*/g, " ");
  return printable(joined.length > LONGEST_QUOTE ? `${joined.slice(0, LONGEST_QUOTE)}…` : joined);
}
