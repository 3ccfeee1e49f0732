package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/schema"
)

// takenTypes are types with everyday names in the namespaces that most scripts of a game use.
// A script that also uses the generated namespace cannot name either type of such a pair.
var takenTypes = []struct{ namespace, names string }{
	{"UnityEngine", `Animation Animator Application Avatar Behaviour Bounds Cache Camera Canvas Cloth Collider Collision
		Color Compass Component Coroutine Cubemap Cursor Debug Display Event Flare Font Gradient Graphics Grid Gyroscope
		Input Joint Keyframe Light Logger Material Mesh Microphone Motion Object Physics Ping Plane Pose Projector
		Quaternion Random Ray Rect Renderer Resolution Resources Rigidbody Screen Security Shader Skybox Social Space
		Sprite Terrain Texture Time Touch Transform Tree Vector2 Vector3 Vector4`},
	{"System", `Action Activator Array Attribute Boolean Buffer Byte Char Console Convert DateTime Decimal Delegate Double
		Enum Environment Exception Guid Index Math Range Single String TimeSpan Tuple Type Uri Version`},
}

// warnOfClashes names the C# types that a script could not tell from those of [takenTypes].
func (w *writer) warnOfClashes(namespace string) {
	for _, taken := range takenTypes {
		names := strings.Fields(taken.names)
		for _, t := range w.types() {
			if name := w.names[t]; slices.Contains(names, name) {
				w.warnings = append(w.warnings, fmt.Sprintf(
					"%s is ambiguous in a script that uses both %s and %s: write %[2]s.%[1]s there, or rename all types with --type-suffix Def",
					name, namespace, taken.namespace))
			}
		}
	}
}

// addTypeSuffix renames the types as [Input.TypeSuffix] says.
func (m *model) addTypeSuffix() error {
	if m.TypeSuffix == "" {
		return nil
	} else if !plainWord.MatchString(m.TypeSuffix) {
		return fmt.Errorf("%q can't end the name of a type: use one word, such as Def", m.TypeSuffix)
	}
	types := m.types()
	names := each(types, func(t *schema.Type) string { return m.names[t] + m.TypeSuffix })
	m.top = newScope(slices.Concat(ownNames, readerNames)...)
	for i, id := range m.top.claim(names, func(name string) string { return name }) {
		m.names[types[i]] = id
	}
	return nil
}
