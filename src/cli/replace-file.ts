import { randomUUID } from "node:crypto";
import { access, constants, open, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";

/** Throws if the file is read-only. A rename would replace it anyway. */
export async function requireWritable(path: string): Promise<void> {
  if (((await stat(path)).mode & 0o222) === 0) throw new Error("the file is read-only");
  await access(path, constants.W_OK);
}

/**
 * Replaces a file completely or not at all, and keeps its mode, its owner and the links to it.
 * `write-file-atomic` is not used, because it takes a short write on a full disk for a success.
 */
export async function replaceFile(path: string, text: string): Promise<void> {
  const target = await realpath(path);
  const { mode, uid, gid } = await stat(target);
  const temporary = join(dirname(target), `.toolmend-${randomUUID()}`);
  const file = await open(temporary, "wx", 0o600);
  try {
    await file.writeFile(text);
    // Only root can give a file to another user.
    await file.chown(uid, gid).catch(() => {});
    await file.chmod(mode);
    await file.sync();
    await file.close();
    await rename(temporary, target);
  } catch (error) {
    await file.close();
    await rm(temporary, { force: true });
    throw error;
  }
}
