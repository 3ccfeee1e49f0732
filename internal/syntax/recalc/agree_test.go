package recalc

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/office"
)

// awkward is the sheet D. Its columns are keys, sorted numbers, prices, kinds, and two of everything. Text after = is a formula.
var awkward = [][]any{
	{"sword", 0, 120, "weapon", 5, "=1/0"},
	{"Axe", 1, 1.1, "Weapon", "5", 3},
	{"bow", 2.5, 0.3, "armor", nil, "=NA()"},
	{"Éclair", 5, 1.005, nil, `=""`, "x"},
	{"iron sword", 5, 2.675, "potion", true, 3},
	{"sword", 10, nil, "weapon", "n/a", nil},
	{"剑", 100, 1000000, "armor", 0, 1},
	{"a*b", 1000, -7.5, "ring2", -2, 2},
}

// pools hold what may stand for each mark in a pattern.
var pools = map[string]string{
	"«n»": `0|1|2|3|-1|7|10|0.1|0.3|1.1|0.5|2.5|-2.5|1.005|2.675|4.35|0.07|19.99|1234.5678|1000000|123456789|0.00001|(0.1+0.2)|(1.1*100)|(4.35*100)|(1/3)|15%|D!C2|D!C6|D!C8`,
	"«i»": `0|1|1|2|2|3|5|12|40|-1|1.9|D!C6`,
	"«t»": `"sword"|"SWORD"|"Iron  sword "|" a b"|""|"o"|"S"|"aaa"|"aa"|"é"|"剑士"|"a😀b"|"it's 2nd-rate"|"say ""hi"""|"a*b"|"a.b"|"(x"|"5"|"TRUE"|"1e3"|"0x10"|12|1.5|1000000|D!A4|D!D4|D!E4`,
	"«v»": `0|5|2.5|-1|0.3|(0.1+0.2)|"5"|"1.5"|"sword"|"Sword"|"axe"|"b2"|"B10"|"éclair"|""|TRUE|FALSE|D!E2|D!E3|D!E4|D!E5|D!E6|D!F1|D!F3|D!A7`,
	"«r»": `D!A1:A8|D!B1:B8|D!B1:B8|D!C1:C8|D!C1:C8|D!D1:D8|D!E1:E8|D!F1:F8|D!G1:G8`,
	"«a»": `D!B1:C8|D!A:D|D!B:B|D!E1:E4|D!E1:F2|D!A2:F2|D!C6|D!A1|D!E5|D!F3|{1,2;3,4}|{0,"low";5,"high"}|Prices`,
	"«c»": `5|0|3|"5"|">1"|"<=2.5"|">=0.3"|"<0"|"<>5"|"=5"|"weapon"|"<>weapon"|"=ARMOR"|"*sword"|"?xe"|"<>*o*"|"*"|"a~*b"|""|"<>"|">b"|"ring2"|"swo"|"a.e"|TRUE|D!D1|D!D4|">"&D!B3`,
	"«f»": `"0"|"000"|"0.0"|"0.00"|"#,##0"|"#,##0.00"|"0%"|"0.0%"|"yyyy"`,
	"«d»": `61|36526|45351|45657|45000.5|60|DATE(2024,2,29)`,
	"«s»": `1|2|3|4|5|6|7|9|101|102|103|104|105|106|109|0|209`,
	"«y»": `1900|1999|2024|2100`,
}

const patterns = `«n»+«n» «n»-«n»-«n» «n»*«n» «n»/«n» «n»^«i» -«n»^2 2^-«i» «n»+«n»*«n»^2 2^«i»^2 «n»*«n»% -«v» --«v» +«v» «v»% «v» «v»+«v» «v»*1
«v»&«v» "#"&«n» «n»*«n»&"" «n»/«n»&"g" 1+«n»&«n»*2 «v»=«v» «v»<>«v» «v»<«v» «v»>=«v» «n»<=«n» «n»>«n» «t»=«t» «t»<«t» («n»>1)*«n» «n»+«n»=«n»
IF(«v»,«v»,«v») IF(«n»>1,«v») IF(«n»,«v»,«v»)&"" IFS(«n»>2,«v»,«n»>1,«v») SWITCH(«v»,«v»,1,«v»,2,3) SWITCH(«i»,1,"a",2,"b") CHOOSE(«i»,«v»,«v»,«v»)
IFERROR(«v»,«v») IFERROR(«n»/«n»,0) IFNA(«v»,1) AND(«v»,«n») OR(«v»,«n»>1) NOT(«v») TRUE()=(«n»>1) IF(«n»>1,NA(),FALSE())
ISBLANK(«v») ISNUMBER(«v») ISTEXT(«v») ISERROR(«v»+1) ISNA(«v») ISNUMBER(SEARCH(«t»,«t»))
ABS(«v») SQRT(«n») EXP(«i») LN(«n») LOG10(«n») LOG(«n») LOG(«n»,«i») SIGN(«n») PI()*«n» POWER(«n»,«n») VALUE(«v») INT(«n»*«n») INT(«n»/«n»)
ROUND(«n»,«i») ROUND(«n»*«n»,«i») ROUNDUP(«n»,«i») ROUNDUP(«n»*«n»,0) ROUNDDOWN(«n»,«i») ROUNDDOWN(«n»*«n»,2) TRUNC(«n»*«n») TRUNC(«n»,«i»)
MROUND(«n»,«n») CEILING(«n»,«n») FLOOR(«n»,«n») CEILING.MATH(«n») FLOOR.MATH(«n»,«n») MOD(«n»,«n») QUOTIENT(«n»,«n»)
SUM(«a») SUM(«r»,«v») AVERAGE(«a»,«n») AVERAGE(«r») MIN(«a») MIN(«v»,«n») MAX(«r»,«a») MAX(«v»,«v») PRODUCT(«a») COUNT(«a»,«v») COUNTA(«a»,«v») SUMPRODUCT(«r»,«r»)
SUBTOTAL(«s»,«r») SUBTOTAL(«s»,«a»,«r») MEDIAN(«a») MEDIAN(«r») SMALL(«r»,«i») LARGE(«a»,«i») RANK(«n»,«r») RANK(«v»,«r»,«i») RANK.EQ(«n»,«a»)
COUNTIF(«r»,«c») COUNTIF(«r»,«v») COUNTIFS(«r»,«c»,«r»,«c») SUMIF(«r»,«c») SUMIF(«r»,«c»,«r») SUMIF(«r»,«c»,D!C1) SUMIFS(«r»,«r»,«c»,«r»,«c»)
AVERAGEIF(«r»,«c»,«r») AVERAGEIFS(«r»,«r»,«c») MAXIFS(«r»,«r»,«c») MINIFS(«r»,«r»,«c»)
VLOOKUP(«v»,D!A:F,«i»,FALSE) VLOOKUP(«v»,«a»,2,0) VLOOKUP(«n»,D!B1:F8,«i») VLOOKUP(«v»,«a»,2,TRUE) VLOOKUP(«n»,D!B:F,3)&"" VLOOKUP(«n»,D!B:F,3)="" VLOOKUP(«v»,D!E:F,2,)
HLOOKUP(«v»,D!A1:E8,«i»,FALSE) LOOKUP(«n»,«r»,«r») MATCH(«v»,«r»,0) MATCH(«n»,«r») MATCH(«v»,«r»,1) INDEX(«r»,«i») INDEX(«a»,«i»,«i») INDEX(«r»,MATCH(«v»,«r»,0))
SUM(D!C1:INDEX(«r»,«i»)) OFFSET(D!B2,«i»,«i») SUM(OFFSET(D!B1,0,0,«i»,«i»)) INDIRECT("D!C"&«i») ROW()+«i» COLUMN()+«i» ROW(«a») COLUMN(«a») ROWS(«r») COLUMNS(«a»)
CONCATENATE(«t»,«v») CONCAT(«r»,«v») TEXTJOIN(«t»,«n»>1,«r»,«t»)
LEN(«t») LEFT(«t») LEFT(«t»,«i») RIGHT(«t») RIGHT(«t»,«i») MID(«t»,«i»,«i») UPPER(«t») LOWER(«t») PROPER(«t») TRIM(«t») REPT(«t»,«i») EXACT(«t»,«t»)
SUBSTITUTE(«t»,«t»,«t») SUBSTITUTE("aaa-a.b",«t»,«t»,«i») REPLACE(«t»,«i»,«i»,«t») FIND(«t»,«t») FIND(«t»,"a剑士.b-aaa-sword",«i») SEARCH(«t»,«t») SEARCH(«t»,"a.b-aaa-Sword",«i») TEXT(«n»,«f») TEXT(«n»*«n»,«f»)
CHAR(«i»+9)&"x" GCD(«i»,«n») LCM(«i»,«n») BITAND(«i»,«n») BITOR(«i»,«n») DATE(«y»,«i»,«i») YEAR(«d») MONTH(«d») DAY(«d») WEEKDAY(«d»)`

// ordinary formulas must be calculated, where the others may also be given up on.
const ordinary = `ROUND(D!C1*1.15,0) ROUND(D!C4,2) ROUNDUP(D!C2,1) ROUNDDOWN(D!C3,1) INT(4.35*100) CEILING(D!C1*1.1,5) MOD(D!C1,7) -D!B3^2 D!C1*15%
IF(D!B3,"yes","no") IF(D!D2="weapon",D!C1*2,D!C1) IF(D!C6="",0,D!C6) IF(AND(D!C1>100,D!D1<>"armor"),TRUE,FALSE) "#"&D!C7 D!A1&"_"&TEXT(D!B2,"000") TEXT(D!C4,"0.00")
VLOOKUP("axe",D!A:C,3,FALSE) VLOOKUP(7,D!B1:C8,2) IFERROR(VLOOKUP("club",D!A:C,3,0),0) INDEX(D!C:C,MATCH("bow",D!A:A,0)) MAX(1,MIN(D!C1,99))
SUM(Prices) AVERAGE(D!C:C) SUMIF(D!D:D,"weapon",D!C:C) COUNTIF(D!C:C,">1") COUNTIF(D!D1:D8,"<>weapon") COUNTA(D!A:A) UPPER(LEFT(D!A1,1))&MID(D!A1,2,99)
SUBSTITUTE(LOWER(D!A5),"o","_") 100*1.07^D!B4 ROUND(2.5,0) ROUND(50*1.15,1)`

var (
	mark = regexp.MustCompile(`«.»`)
	// newer matches the functions whose names a workbook stores with a prefix.
	newer = regexp.MustCompile(`\b(IFS|SWITCH|IFNA|M..IFS|CONCAT|TEXTJOIN|RANK\.EQ|BIT[A-Z]+|[A-Z]+\.MATH)\(`)
)

func TestCalculationsAgreeWithLibreOffice(t *testing.T) {
	office.Need(t)
	const perPattern = 100
	patternOf, rng := map[string]string{}, rand.New(rand.NewPCG(1, 2))
	var list []string
	for _, pattern := range strings.Fields(patterns + " " + ordinary) {
		for range perPattern {
			formula := newer.ReplaceAllString(mark.ReplaceAllStringFunc(pattern, func(m string) string {
				pool := strings.Split(pools[m], "|")
				return pool[rng.IntN(len(pool))]
			}), "_xlfn.$0")
			if patternOf[formula] == "" {
				patternOf[formula], list = pattern, append(list, formula)
			}
		}
	}
	data := workbookWith(t, list)
	never, wrong, calculated := map[string]doubt{}, map[string]int{}, 0
	for _, pattern := range patternOf {
		never[pattern] = ""
	}
	expect.OK(t, run("", func() {
		theirs, ours := load(t, office.Recalculate(t, data)[0]).sheet("F"), load(t, data)
		for _, f := range ours.sheet("D").load().formulas {
			f.saved, _ = f.calculate()
		}
		for i, f := range ours.sheet("F").load().formulas {
			pattern, want := patternOf[list[i]], theirs.column(0, i+1, i+1)[0].value
			got, why := f.calculate()
			if _, waiting := never[pattern]; why != "" {
				if waiting {
					never[pattern] = why
				}
				continue
			}
			delete(never, pattern)
			if calculated++; got.kind == boolean && want.kind == number || got.kind == number && want.kind == boolean {
				want.kind = got.kind // LibreOffice has no truth values, only a format for them
			}
			if !got.same(want, 1e-13) {
				if wrong[pattern]++; wrong[pattern] <= 4 {
					t.Errorf("=%s gives %v, and in LibreOffice %v", list[i], got, want)
				}
			}
		}
	}))
	for pattern, why := range never {
		t.Errorf("=%s is never calculated: %s", pattern, why)
	}
	for name := range trusted {
		if !regexp.MustCompile(`\s` + name + `\(«`).MatchString(patterns) {
			t.Errorf("no pattern tests %s", name)
		}
	}
	t.Logf("%d of %d formulas were calculated", calculated, len(list))
}

func load(t *testing.T, data []byte) *book {
	w, err := parse.OpenWorkbook("test.xlsx", data)
	expect.OK(t, err)
	return new(job).open(w)
}

// workbookWith returns the sheet D, and a sheet F with a formula in each row.
func workbookWith(t *testing.T, formulas []string) []byte {
	file := excelize.NewFile()
	_, err := file.NewSheet("F")
	expect.OK(t, err, file.SetSheetName("Sheet1", "D"), file.SetDefinedName(&excelize.DefinedName{Name: "Prices", RefersTo: "D!$C$1:$C$8"}))
	for i, row := range awkward {
		for col, v := range row {
			if formula, ok := strings.CutPrefix(fmt.Sprint(v), "="); ok {
				expect.OK(t, file.SetCellFormula("D", parse.CellName(col, i+1), formula))
			} else if v != nil {
				expect.OK(t, file.SetCellValue("D", parse.CellName(col, i+1), v))
			}
		}
	}
	for i, formula := range formulas {
		expect.OK(t, file.SetCellFormula("F", parse.CellName(0, i+1), formula))
	}
	data, err := file.WriteToBuffer()
	expect.OK(t, err)
	return data.Bytes()
}

// Any function with any arguments, and any cut of such a formula, gives a result or a doubt, and no other panic.
func TestNonsenseEndsInADoubt(t *testing.T) {
	names := regexp.MustCompile(`[A-Z.0-9]+\(`).FindAllString(patterns+" XLOOKUP(", -1)
	args := strings.Split(strings.Join(slices.Sorted(maps.Values(pools)), "|")+"||||D!1:1|D:F!A1|D!X(1)|[1]D!A1|T[a]|#REF!|1e999|{1,D!A1}", "|")
	rng, doubts := rand.New(rand.NewPCG(5, 6)), 0
	sh := load(t, workbookWith(t, nil)).sheet("F")
	const rounds = 20_000
	for range rounds {
		text := names[rng.IntN(len(names))]
		for range rng.IntN(6) {
			text += args[rng.IntN(len(args))] + ","
		}
		if text = strings.TrimSuffix(text, ",") + ")"; rng.IntN(5) == 0 {
			text = text[rng.IntN(3) : 3+rng.IntN(len(text)-2)]
		}
		sh.book.job.steps = 0
		f := &formula{source: &source{text: text, row: 1}, sheet: sh, row: 1}
		f.inputs()
		if v, why := f.calculate(); (v.kind == unknown) != (why != "") {
			t.Fatalf("=%s gives %v with the doubt %q", text, v, why)
		} else if why != "" {
			doubts++
		}
	}
	if doubts == 0 || doubts == rounds {
		t.Errorf("%d of %d were given up on", doubts, rounds)
	}
}
