const patchHeaderSize = 40;

function damagedPatch(): never {
  throw new PackException("the patch is damaged: get it again, or make it anew with itemreg patch");
}

// Returns the overlay that a patch lays over a pack.
function applyPatch(base: Layout, patch: Bytes): Layout {
  const bytes = patch.bytes, length = bytes.length;
  if (patch.has(0, "IRPK")) throw new PackException("not a patch but a pack: open it with new PackFile");
  if (!patch.has(0, "IRPT")) notA("patch", bytes);
  if (length < patchHeaderSize + 4 || bytes[4]! + bytes[6]! !== 255) damagedPatch();
  if (bytes[4]! > 1) tooNew("patch");
  if (bytes[4] === 0 || !patch.little || bytes[7] !== 0 || patch.size(8) !== length || patch.size(length - 4) !== patch.checksum(length - 4)) damagedPatch();
  if (base.stamp.some((n, i) => n !== patch.size(16 + 4 * i))) {
    throw new PackException("the patch is for another pack: use the pack that it was made from, or get the new pack", true);
  }
  try {
    const overlay = new Layout(new Bytes(buildOverlay(base, patch)));
    overlay.layOver(base, [patch.size(28), patch.size(32), patch.size(36)]);
    return overlay;
  } catch (error) {
    if (!(error instanceof PackException)) throw error;
    return error.message.endsWith(newerWriter) ? tooNew("patch") : damagedPatch();
  }
}

function buildOverlay(base: Layout, patch: Bytes): Uint8Array {
  // A patched base only claims its size, so the bytes that are really there bound it too.
  const size = patch.size(12);
  if (size > 0x7fffffff || size > 2 * (patch.bytes.length + Math.min(base.stamp[0]!, 2 * base.held))) damaged();
  const overlay = new Uint8Array(size), c = patch.cursor(patchHeaderSize, patch.bytes.length - 4);
  let built = 0;
  while (c.at < c.end) {
    const code = c.unsigned(1), length = patch.size(c.pass(4)), offset = code === 0 ? c.pass(length) : patch.size(c.pass(4));
    const source = code === 0 ? patch.bytes
      : code === 1 ? base.find("hashes", patch.word(c.pass(8)))?.record()
      : code === 2 ? base.blobBytes
      : code === 3 ? overlay.subarray(0, built)
      : undefined;
    if (!source || offset + length > source.length || length > size - built) damaged();
    overlay.set(source.subarray(offset, offset + length), built);
    built += length;
  }
  return built === size ? overlay : damaged();
}
