package codegen

// constants calls write for each item, with an identifier from s. Each constant
// gets lines of its own, so that a new item is a small diff.
func (w *writer) constants(s *scope, spell func(string) string, write func(id, name, hash string)) {
	names := each(w.Items, func(it Item) string { return it.Name })
	for i, id := range s.claim(names, spell) {
		write(id, names[i], w.Hasher.Sum(names[i]).Hex())
	}
}

func (w *writer) aboutConstants() string {
	return "The hashes (" + w.Hasher.String() + ") of the items' names."
}

func (w *writer) goConstants() {
	if w.NoConstants {
		return
	}
	w.linef("\n// %s\nconst (", w.aboutConstants())
	w.constants(w.top, prefixed("Item"), func(id, name, hash string) {
		w.comment(id + ` is "` + name + `".`)
		w.linef("%s StringHash = %s", id, hash)
	})
	w.linef(")")
}

func (w *writer) csharpConstants() {
	if w.NoConstants {
		return
	}
	w.summary(w.aboutConstants())
	w.csharpBlock("public static class Items", func() {
		w.constants(newScope(append([]string{"Items"}, objectMembers...)...), member, func(id, name, hash string) {
			w.summary(name)
			w.linef("public const ulong %s = %sUL;", id, hash)
		})
	})
}

func (w *writer) cppConstants() {
	if w.NoConstants {
		return
	}
	w.comment(w.aboutConstants())
	w.linef("namespace items {")
	w.constants(newScope(), prefixed("k"), func(id, name, hash string) {
		w.linef("inline constexpr StringHash %s = %sULL;  // %s", id, hash, oneLine(name))
	})
	w.linef("}  // namespace items")
}

func (w *writer) tsConstants() {
	if w.NoConstants {
		return
	}
	w.jsDoc(w.aboutConstants())
	w.linef("export const Items = {")
	w.block("  ", "} as const;", func() {
		w.constants(newScope(), member, func(id, name, hash string) {
			w.linef("%s: %q, // %s", id, hash, oneLine(name))
		})
	})
}
