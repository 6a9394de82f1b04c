import { textBlock } from "../api/blocks.js";
import { copyOf, type Edit, insert, remove, set } from "../json/edit.js";
import { asArray, asString, groupBy, isSet } from "../json/value.js";
import type { Block, Message } from "../request/messages.js";

/** A block as a new value, to place it elsewhere. */
export function copyOfBlock(block: Block): unknown {
  return block.implied ? textBlock(copyOf(block.path)) : copyOf(block.path);
}

/** Inserts blocks into a message, whether its content is a list or a string. */
export function insertBlocks(message: Message, position: number, values: readonly unknown[]): Edit {
  const path = [...message.path, "content"];
  if (Array.isArray(message.value.content)) return insert([...path, position], values);
  const old = asString(message.value.content) ? [textBlock(copyOf(path))] : [];
  return set(path, position === 0 ? [...values, ...old] : [...old, ...values]);
}

export function appendBlocks(message: Message, values: readonly unknown[]): Edit {
  return insertBlocks(message, sizeOf(message), values);
}

export function insertBefore(block: Block, values: readonly unknown[]): Edit {
  return insertBlocks(block.message, block.position, values);
}

export function insertAfter(block: Block, values: readonly unknown[]): Edit {
  return insertBlocks(block.message, block.position + 1, values);
}

export function insertMessagesAfter(message: Message, values: readonly unknown[]): Edit {
  return insert(["messages", message.index + 1], values);
}

/** Removes blocks, and with them any message that would be left with nothing to say. */
export function removeBlocks(blocks: readonly Block[]): Edit[] {
  return [...groupBy(blocks, ({ message }) => message)].flatMap(([message, own]) => {
    if (own.length < sizeOf(message)) return own.map(({ path }) => remove(path));
    const setsEffort = message.role === "system" && isSet(message.value.output_config);
    return [setsEffort ? set([...message.path, "content"], []) : remove(message.path)];
  });
}

export function replaceBlock(block: Block, values: readonly unknown[]): Edit[] {
  return block.implied ? [set(block.path, values)] : [insert(block.path, values), remove(block.path)];
}

function sizeOf({ value, blocks }: Message): number {
  return Math.max(asArray(value.content).length, blocks.length);
}
