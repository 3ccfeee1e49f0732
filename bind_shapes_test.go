package itemreg_test

import (
	"errors"
	"testing"

	"github.com/itemreg/itemreg"
)

func TestPointerTypeBindsLikeItsStruct(t *testing.T) {
	r, err := itemreg.New(priced("Axe", 5))
	ok(t, err)
	type weapon struct {
		Name  string
		Price int
	}
	got, _ := bind[*weapon](t, r).Lookup("axe")
	equal(t, **got, weapon{"Axe", 5})

	var decoded *weapon
	ok(t, item(t, r, "axe").Decode(&decoded))
	equal(t, *decoded, weapon{"Axe", 5})

	_, err = itemreg.Bind[*struct{ Prise int }](r)
	fails(t, err, "Prise", "price")
}

func TestEmbeddedPointersAreFilled(t *testing.T) {
	r, err := itemreg.New(def{Name: "axe", Fields: fields{"price": 5, "damage": 2}}, priced("apple", 1))
	ok(t, err)
	type Combat struct{ Damage int }
	type base struct {
		Name  string
		Price int
		*Combat
	}
	type Weapon struct {
		*Weapon
		*base
	}
	v := bind[Weapon](t, r)
	axe, _ := v.Lookup("axe")
	equal(t, *axe, Weapon{base: &base{"axe", 5, &Combat{2}}})
	apple, _ := v.Lookup("apple")
	equal(t, *apple, Weapon{base: &base{"apple", 1, nil}})
}

func TestRequiredFieldMustNotBeNull(t *testing.T) {
	r, err := itemreg.New(priced("axe", 5))
	ok(t, err)
	bind[struct {
		Price int `itemreg:",required"`
	}](t, r)
	err = put(r, def{Name: "axe", Fields: fields{"price": nil}})
	is(t, err, itemreg.ErrRefused)
	fails(t, err, "axe", "price", "null", "required")
}

func TestStructsThatWouldStayZeroAreRefused(t *testing.T) {
	r, err := itemreg.New(priced("axe", 5))
	ok(t, err)
	type lowercase struct{ price int }
	_, err = itemreg.Bind[lowercase](r)
	fails(t, err, "no exported field")
	fails(t, item(t, r, "axe").Decode(&lowercase{price: 1}), "no exported field")

	type tagged struct {
		Name  string
		price int `itemreg:"price"`
	}
	fails(t, item(t, r, "axe").Decode(&tagged{price: 1}), "price", "not exported")

	_, err = itemreg.Bind[struct {
		Price int `itemreg:",requierd"`
	}](r)
	fails(t, err, "Price", `"requierd"`, "required")

	equal(t, bind[struct{}](t, r).Len(), 1)
}

type tint struct{ R, G, B uint8 }

func (c *tint) UnmarshalText(text []byte) error {
	if string(text) != "red" {
		return errors.New("unknown colour")
	}
	c.R = 255
	return nil
}

func TestDeclaredTextBindsBeforeAnyItemHasIt(t *testing.T) {
	r, _ := create(t, itemreg.Options{})
	ok(t, setSchema(t, r, `{"fields": {"glow": "string"}}`, def{Name: "axe"}))
	v := bind[struct{ Glow tint }](t, r)
	ok(t, put(r, def{Name: "axe", Fields: fields{"glow": "red"}}))
	got, _ := v.Lookup("axe")
	equal(t, got.Glow, tint{R: 255})
}
