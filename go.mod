module github.com/itemreg/itemreg

go 1.26
