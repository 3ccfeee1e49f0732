package hashlab

import "strings"

const (
	qualities = `Ancient Blessed Broken Crude Cursed Dire Elder Fine Flaming Frozen Gilded Grand
		Heavy Keen Light Masterwork Old Plain Royal Runed Shadow Storm Worn`
	materials = `Adamant Amber Ash Bone Brass Bronze Chitin Cloth Copper Coral Crystal Dragonscale Ebony Glass
		Gold Hide Iron Ivory Jade Leather Moonstone Oak Obsidian Silk Silver Steel Tin Yew`
	things = `Amulet Arrow Axe Belt Boots Bow Bracers Breastplate Buckler Charm Cloak Club Crossbow Crown
		Dagger Flail Gauntlets Greaves Halberd Hammer Helm Hood Idol Javelin Key Lance Lantern Mace
		Mask Orb Pickaxe Quiver Ring Robe Sabre Shield Spear Staff Sword Wand`
)

// GeneratedNames returns 25,760 names such as "Runed_Iron_Sword". Like a real
// game's, they share long stretches, which is what trips a weak hash.
func GeneratedNames() []string {
	var names []string
	for quality := range strings.FieldsSeq(qualities) {
		for material := range strings.FieldsSeq(materials) {
			for thing := range strings.FieldsSeq(things) {
				names = append(names, quality+"_"+material+"_"+thing)
			}
		}
	}
	return names
}
