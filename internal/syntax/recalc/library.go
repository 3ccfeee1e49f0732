package recalc

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// A signature says for which arguments excelize agrees with LibreOffice on a function. Each has a letter:
//
//	t  text without characters that count as two
//	a  text in ASCII
//	s  text to search for, which is not empty
//	w  the same in ASCII, and without wildcards
//	f  a plain format for numbers
//	n  a number
//	0  a whole number from 0
//	1  a whole number from 1
//	c  the number of an ASCII character
//	y  a year
//	d  a date
//
// The first so many of them are needed.
type signature struct {
	args   string
	needed int
	gives  kind
}

// trusted lists the functions that are left to excelize, one call at a time.
var trusted = map[string]signature{
	"LEN": {"t", 1, number}, "LEFT": {"t0", 1, text}, "RIGHT": {"t0", 1, text}, "MID": {"t10", 3, text},
	"UPPER": {"a", 1, text}, "LOWER": {"a", 1, text}, "PROPER": {"a", 1, text}, "TRIM": {"t", 1, text},
	"SUBSTITUTE": {"tst1", 3, text}, "REPLACE": {"a10t", 4, text}, "REPT": {"t0", 2, text}, "EXACT": {"tt", 2, boolean},
	"FIND": {"wt1", 2, number}, "SEARCH": {"wa1", 2, number}, "TEXT": {"nf", 2, text},
	"CHAR": {"c", 1, text}, "GCD": {"11", 2, number}, "LCM": {"11", 2, number}, "BITAND": {"00", 2, number}, "BITOR": {"00", 2, number},
	"DATE": {"y11", 3, number}, "YEAR": {"d", 1, number}, "MONTH": {"d", 1, number}, "DAY": {"d", 1, number}, "WEEKDAY": {"d", 1, number},
}

// plainFormat matches the formats for TEXT that have no words, colours or sections.
var plainFormat = regexp.MustCompile(`^(?:0{1,15}|#,##0)(?:\.(0{1,9}))?(%?)$`)

func (c call) library() (value, bool) {
	sig, ok := trusted[c.name]
	if !ok {
		return value{}, false
	}
	c.takes(sig.needed, len(sig.args))
	args := make([]value, len(c.args))
	for i := range args {
		args[i] = c.argument(i, sig.args[i])
	}
	switch c.name {
	case "MID": // excelize fills up with NUL past the end
		left := float64(utf8.RuneCountInString(args[0].text)) - args[1].num + 1
		if args[2].num = min(args[2].num, left); left <= 0 {
			return textOf(""), true
		}
	case "TEXT": // it rounds the binary fraction, so that 1.005 goes down
		parts := plainFormat.FindStringSubmatch(args[1].text)
		x, places := args[0].num, len(parts[1])+2*len(parts[2])
		rounded := roundTo(x, places, math.Round)
		agreed(x == toDigits(x, shownDigits) && parts[2] == "" || !halfway(x*math.Pow10(places)), "TEXT of a number that is about halfway")
		agreed(rounded != 0 || x >= 0, "the sign of a number that is rounded to 0")
		args[0] = numberOf(rounded)
	case "DATE":
		agreed(args[1].num+args[2].num < 1e4, "a date so far ahead")
	case "REPT":
		agreed(float64(len(args[0].text))*args[1].num <= maxText, "text this long")
	case "SUBSTITUTE":
		agreed(strings.Count(args[0].text, args[1].text)*len(args[2].text) <= maxText, "text this long")
	}
	return c.sheet.book.job.ask(c.name, args, sig.gives), true
}

// argument gives up unless an argument is what its letter in the signature asks for.
func (c call) argument(i int, letter byte) value {
	v, ok := c.value(i), c.has(i)
	switch letter {
	case 't', 'a', 's', 'w', 'f':
		v = textOf(v.string())
		last := rune(unicode.MaxASCII)
		if letter == 't' || letter == 's' {
			last = math.MaxUint16
		}
		ok = ok && !strings.ContainsFunc(v.text, func(r rune) bool { return r > last })
		ok = ok && (letter != 's' && letter != 'w' || v.text != "")
		ok = ok && (letter != 'w' || !strings.ContainsAny(v.text, wildcards)) && (letter != 'f' || plainFormat.MatchString(v.text))
	case 'n':
		ok = ok && v.kind == number && math.Abs(v.num) < 1e12
	default:
		v = numberOf(v.number())
		limits := map[byte][2]float64{'0': {0, 1e7}, '1': {1, 1e7}, 'c': {9, '~'}, 'd': {61, 2958465}, 'y': {1901, 9000}}[letter]
		ok = ok && v.num == math.Trunc(v.num) && limits[0] <= v.num && v.num <= limits[1] && (letter != 'd' && letter != 'y' || !c.sheet.book.date1904)
	}
	if !ok {
		giveUp("%s cannot be calculated for the value of its argument %d", c.name, i+1)
	}
	return v
}

// ask has excelize calculate a function in a workbook of its own, which has nothing but the arguments.
func (j *job) ask(name string, args []value, gives kind) value {
	written := make([]string, len(args))
	for i, arg := range args {
		if written[i] = strconv.FormatFloat(arg.num, 'f', -1, 64); arg.kind == text {
			written[i] = `"` + strings.ReplaceAll(arg.text, `"`, `""`) + `"`
		}
		j.spend(len(written[i]))
	}
	j.spend(stepsPerLibraryCall)
	result, err := j.calculateAlone(name + "(" + strings.Join(written, ",") + ")")
	switch n, notNumber := strconv.ParseFloat(result, 64); {
	case err != nil && result == wrongType.text && (name == "FIND" || name == "SEARCH"):
		return wrongType
	case err == nil && gives == text:
		return textOf(result)
	case err == nil && gives == boolean:
		return boolOf(result == "TRUE")
	case err == nil && notNumber == nil:
		return numberOf(n)
	}
	giveUp("%s cannot be calculated for these values", name)
	return value{}
}

func (j *job) calculateAlone(formula string) (string, error) {
	defer func() {
		if recover() != nil {
			giveUp("the library that calculates %s has failed", formula)
		}
	}()
	if j.scratch == nil {
		j.scratch = excelize.NewFile()
	}
	const sheet, cell = "Sheet1", "A1"
	if err := j.scratch.SetCellFormula(sheet, cell, formula); err != nil {
		return "", err
	}
	return j.scratch.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
}
