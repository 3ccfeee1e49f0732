sources: [a.csv, b.csv]
schema: {fields: {part: ref}}
