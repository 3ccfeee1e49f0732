sources:
  - files: spreadsheets/tabtoy/Sample.xlsx
    sheets: Sample
    header_rows: 4
    key: ID
    label: Name
    lang: zh
