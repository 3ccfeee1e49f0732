openapi: 3.1.0
info:
  title: itemreg editor
  version: "1"
  description: |
    What `itemreg edit` serves. Within /api/v1, operations and properties are only ever added.

    Field values are exact: integers have up to 64 bits, and 1.0 is a float. Every answer to GET
    but the events has an ETag and honours If-None-Match. A change is one commit or none.
    An unknown parameter, or an unknown key in a body, is refused.

    A path that you send is written as for `itemreg set`: price, recipe[0].count, label.en, kind. In
    changes and problems, a path that is not of a field starts with $, as in $labels.en.
    An answer lists at most 100 problems or conflicts, and that of a change at most 100 of its changes.
servers: [{url: /api/v1}]
security: [{}, {token: []}]
paths:
  /registry:
    get:
      summary: The registry's size, languages, columns and types
      responses:
        "200": {description: The registry, content: {application/json: {schema: {$ref: "#/components/schemas/Registry"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /items:
    get:
      summary: Search, filter and sort items
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/lang"}
        - {$ref: "#/components/parameters/tag"}
        - {$ref: "#/components/parameters/kind"}
        - {$ref: "#/components/parameters/where"}
        - {$ref: "#/components/parameters/changedBy"}
        - {$ref: "#/components/parameters/missing"}
        - {$ref: "#/components/parameters/stale"}
        - {$ref: "#/components/parameters/offset"}
        - {$ref: "#/components/parameters/limit"}
        - {name: sort, in: query, description: "A path, after - for descending. By default the best match comes first, and an ordered kind is in its order.", schema: {type: string}}
        - {name: column, in: query, description: "The paths of the cells, as for `itemreg set`.", schema: {type: array, maxItems: 200, items: {type: string}}}
      responses:
        "200": {description: A page of items, content: {application/json: {schema: {$ref: "#/components/schemas/ItemList"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /names:
    get:
      summary: The names of all the items that a filter finds, in order
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/lang"}
        - {$ref: "#/components/parameters/tag"}
        - {$ref: "#/components/parameters/kind"}
        - {$ref: "#/components/parameters/where"}
        - {$ref: "#/components/parameters/changedBy"}
        - {$ref: "#/components/parameters/missing"}
        - {$ref: "#/components/parameters/stale"}
        - {name: sort, in: query, description: As for /items., schema: {type: string}}
      responses:
        "200": {description: The names, content: {application/json: {schema: {$ref: "#/components/schemas/NameList"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /rows:
    get:
      summary: The rows of some items, whatever filter finds them
      parameters:
        - {name: name, in: query, description: "A name, an old name or a 0x hash.", schema: {type: array, maxItems: 1000, items: {type: string}}}
        - {name: column, in: query, description: As for /items., schema: {type: array, maxItems: 200, items: {type: string}}}
        - {name: q, in: query, description: Text to mark in names and labels., schema: {type: string}}
        - {$ref: "#/components/parameters/lang"}
      responses:
        "200": {description: The rows, content: {application/json: {schema: {$ref: "#/components/schemas/RowList"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /files:
    get:
      summary: The source files that can take a new item
      responses:
        "200": {description: None unless the registry is built from a project, content: {application/json: {schema: {$ref: "#/components/schemas/FileList"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /assets:
    get:
      summary: The first files, by name, that an asset can be
      parameters:
        - {$ref: "#/components/parameters/assetType"}
        - {$ref: "#/components/parameters/limit"}
        - {name: q, in: query, description: "Text that the path holds, in any letter case.", schema: {type: string}}
      responses:
        "200": {description: Paths below the asset's folder, content: {application/json: {schema: {type: object, required: [files], properties: {files: {$ref: "#/components/schemas/Texts"}}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /picture:
    get:
      summary: The picture that an asset is
      description: Only a picture of up to 32 MiB that lies in the asset's folder, and has one of its extensions, is sent.
      parameters:
        - {$ref: "#/components/parameters/assetType"}
        - {name: path, in: query, required: true, description: The asset's value., schema: {type: string}}
      responses:
        "200": {description: "The file, as an attachment", content: {image/*: {}}}
        default: {$ref: "#/components/responses/Failure"}
  /points:
    get:
      summary: One or two numbers of each item that a filter finds, as floats
      parameters:
        - {$ref: "#/components/parameters/q"}
        - {$ref: "#/components/parameters/lang"}
        - {$ref: "#/components/parameters/tag"}
        - {$ref: "#/components/parameters/kind"}
        - {$ref: "#/components/parameters/where"}
        - {$ref: "#/components/parameters/changedBy"}
        - {$ref: "#/components/parameters/missing"}
        - {$ref: "#/components/parameters/stale"}
        - {name: x, in: query, required: true, schema: {type: string}}
        - {name: "y", in: query, schema: {type: string}}
      responses:
        "200": {description: The items that have the numbers, content: {application/json: {schema: {$ref: "#/components/schemas/Plot"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /items/{item}:
    parameters: [{$ref: "#/components/parameters/item"}]
    get:
      summary: What an item itself says
      responses:
        "200": {description: "The item, whose ETag is for If-Match", content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
        default: {$ref: "#/components/responses/Failure"}
    put:
      summary: Replace or create an item
      description: |
        Needs If-Match, or If-None-Match to create. What the body does not speak of is kept from the item: its
        $layers, each kind of relative change, and more_parents. To remove those, send them empty.
      parameters:
        - {$ref: "#/components/parameters/ifMatch"}
        - {$ref: "#/components/parameters/dryRun"}
        - {$ref: "#/components/parameters/skipUnwritable"}
        - {$ref: "#/components/parameters/author"}
        - {$ref: "#/components/parameters/layers"}
        - {name: If-None-Match, in: header, schema: {type: string, enum: ["*"]}}
        - {name: like, in: query, description: The item after which a new one goes in the source files., schema: {type: string}}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}}
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
    delete:
      summary: Delete an item that nothing uses
      parameters: [{$ref: "#/components/parameters/ifMatch"}, {$ref: "#/components/parameters/dryRun"}, {$ref: "#/components/parameters/skipUnwritable"}, {$ref: "#/components/parameters/author"}, {$ref: "#/components/parameters/layers"}]
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /items/{item}/details:
    parameters: [{$ref: "#/components/parameters/item"}]
    get:
      summary: An item with what it inherits, what uses it and where it lives
      parameters: [{$ref: "#/components/parameters/lang"}, {$ref: "#/components/parameters/offset"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: "The item; used_by and children are paged", content: {application/json: {schema: {$ref: "#/components/schemas/Details"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /items/{item}/form:
    parameters: [{$ref: "#/components/parameters/item"}]
    put:
      summary: Save what has been changed in an item's form, or create an item
      description: Needs If-Match, or If-None-Match to create. Only the values in which now differs from was are saved, each as by /edits.
      parameters:
        - {$ref: "#/components/parameters/ifMatch"}
        - {$ref: "#/components/parameters/dryRun"}
        - {$ref: "#/components/parameters/skipUnwritable"}
        - {$ref: "#/components/parameters/author"}
        - {$ref: "#/components/parameters/layers"}
        - {$ref: "#/components/parameters/layer"}
        - {$ref: "#/components/parameters/anyway"}
        - {name: If-None-Match, in: header, schema: {type: string, enum: ["*"]}}
        - {name: like, in: query, description: The item after which a new one goes in the source files., schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [now]
              properties:
                was: {$ref: "#/components/schemas/Form", description: As the details gave it. A new item has none unless it is a copy.}
                now: {$ref: "#/components/schemas/Form"}
                from: {$ref: "#/components/schemas/Item", description: The definition that a copy starts from.}
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /items/{item}/explanation:
    parameters: [{$ref: "#/components/parameters/item"}]
    get:
      summary: The files, lines, layers and parents that made each value, as from `itemreg get --explain --json`
      responses:
        "200": {description: The steps of each value, content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /heritage:
    get:
      summary: What some parents would pass on to a child
      parameters:
        - {name: parent, in: query, description: The earlier one wins. One that does not exist is left out., schema: {type: array, items: {type: string}}}
        - {name: kind, in: query, description: The child's own., schema: {type: string}}
      responses:
        "200": {description: As in an item's details, content: {application/json: {schema: {type: object, properties: {parent: {$ref: "#/components/schemas/Item"}, parent_computed: {$ref: "#/components/schemas/Texts"}}}}}}
        default: {$ref: "#/components/responses/Failure"}
  /layers:
    put:
      summary: Build the project with other layers on
      description: If that does not build, the registry stays as it is.
      parameters: [{$ref: "#/components/parameters/author"}, {$ref: "#/components/parameters/layers"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [chosen], properties: {chosen: {$ref: "#/components/schemas/Texts"}}}}}}
      responses:
        "200":
          description: What the build did
          content:
            application/json:
              schema:
                type: object
                required: [revision, committed, total, warnings]
                properties:
                  revision: {type: integer}
                  committed: {type: boolean}
                  total: {type: integer, description: How many items changed.}
                  warnings: {$ref: "#/components/schemas/Failure/properties/problems", description: Conflicts between layers and skipped changes.}
        default: {$ref: "#/components/responses/Failure"}
  /items/{item}/rename:
    parameters: [{$ref: "#/components/parameters/item"}]
    post:
      summary: Rename an item, leaving a redirect
      parameters: [{$ref: "#/components/parameters/ifMatch"}, {$ref: "#/components/parameters/dryRun"}, {$ref: "#/components/parameters/skipUnwritable"}, {$ref: "#/components/parameters/author"}, {$ref: "#/components/parameters/layers"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [to], properties: {to: {type: string}}}}}}
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /items/{item}/stale:
    parameters: [{$ref: "#/components/parameters/item"}]
    get:
      summary: The translations of an item whose source has changed since they were made
      responses: {"200": {$ref: "#/components/responses/StaleTexts"}, default: {$ref: "#/components/responses/Failure"}}
  /items/{item}/accept:
    parameters: [{$ref: "#/components/parameters/item"}]
    post:
      summary: Say that a stale translation is still right
      description: The field is empty for the label. It fails with 412 unless the source is today's, and answers with what it has accepted.
      parameters: [{$ref: "#/components/parameters/author"}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [source], properties: {field: {type: string}, lang: {type: string}, source: {type: string}}}}}}
      responses: {"200": {$ref: "#/components/responses/StaleTexts"}, default: {$ref: "#/components/responses/Failure"}}
  /translations:
    get:
      summary: How many texts are missing, stale or untracked in each language
      responses:
        "200":
          description: The counts, for all languages but the one that is translated from
          content:
            application/json:
              schema:
                type: object
                required: [from, languages]
                properties:
                  from: {type: string}
                  languages:
                    type: array
                    items:
                      type: object
                      required: [lang, texts, missing, stale, untracked]
                      properties: {lang: {type: string}, texts: {type: integer}, missing: {type: integer}, stale: {type: integer}, untracked: {type: integer}}
        default: {$ref: "#/components/responses/Failure"}
  /edits:
    post:
      summary: Set single values of any number of items
      description: A value that a record changes relatively gets another factor or addend. A formula reads the item without the layers after the one that it is saved to.
      parameters:
        - {$ref: "#/components/parameters/dryRun"}
        - {$ref: "#/components/parameters/skipUnwritable"}
        - {$ref: "#/components/parameters/author"}
        - {$ref: "#/components/parameters/layers"}
        - {$ref: "#/components/parameters/layer"}
        - {$ref: "#/components/parameters/anyway"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Edits"}}}}
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /history:
    get:
      summary: The commits, newest first
      parameters:
        - {$ref: "#/components/parameters/offset"}
        - {$ref: "#/components/parameters/limit"}
        - {name: item, in: query, description: "Only those that changed this item, with their fields.", schema: {type: string}}
      responses:
        "200": {description: A page of commits, content: {application/json: {schema: {$ref: "#/components/schemas/CommitList"}}}}
        default: {$ref: "#/components/responses/Failure"}
  /history/{revision}:
    parameters: [{$ref: "#/components/parameters/revision"}]
    get:
      summary: What a commit changed
      parameters: [{$ref: "#/components/parameters/offset"}, {$ref: "#/components/parameters/limit"}]
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /history/{revision}/revert:
    parameters: [{$ref: "#/components/parameters/revision"}]
    post:
      summary: Undo a commit with a new one
      parameters: [{$ref: "#/components/parameters/dryRun"}, {$ref: "#/components/parameters/skipUnwritable"}, {$ref: "#/components/parameters/author"}, {$ref: "#/components/parameters/layers"}]
      responses: {"200": {$ref: "#/components/responses/Outcome"}, default: {$ref: "#/components/responses/Failure"}}
  /events:
    get:
      summary: Server-sent events, one at once and one for each change
      responses:
        "200": {description: The data of each event is JSON, content: {text/event-stream: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Failure"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Required if the editor was started with a token.}
  parameters:
    item: {name: item, in: path, required: true, description: "A name, with / as %2F, or a 0x hash. GET also takes an old name.", schema: {type: string}}
    revision: {name: revision, in: path, required: true, schema: {type: integer, minimum: 1}}
    q: {name: q, in: query, description: "Text to search for, or a 0x hash.", schema: {type: string}}
    lang: {name: lang, in: query, description: The language of labels., schema: {type: string}}
    tag: {name: tag, in: query, description: An item must have all., schema: {type: array, items: {type: string}}}
    kind: {name: kind, in: query, schema: {type: string}}
    where: {name: where, in: query, description: An expression such as price > 100., schema: {type: string}}
    changedBy: {name: changed_by, in: query, description: A layer that has a record for the item., schema: {type: string}}
    missing: {name: missing, in: query, description: A language that one of the item's texts lacks., schema: {type: string}}
    stale: {name: stale, in: query, description: A language in which one of the item's texts is stale., schema: {type: string}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    assetType: {name: type, in: query, required: true, description: "The text of one of the schema's types, such as asset(art, .png).", schema: {type: string}}
    dryRun: {name: dry_run, in: query, description: "Check and describe the change, and don't make it.", schema: {type: boolean}}
    skipUnwritable: {name: skip_unwritable, in: query, description: "Leave out what belongs in a cell with a formula, an open workbook, or a TOML or XML file.", schema: {type: boolean}}
    author: {name: author, in: query, description: A name for the history., schema: {type: string}}
    layers: {name: layers, in: query, description: "The chosen layers that the client saw, with commas between, or empty for none. With others the change is refused.", schema: {type: string}}
    layer: {name: layer, in: query, description: "The layer to save to, or empty for the project's own files. By default each value goes to the last layer that has a say in it.", schema: {type: string}}
    anyway: {name: anyway, in: query, description: Save a value even if a later layer hides or changes it., schema: {type: boolean}}
    ifMatch: {name: If-Match, in: header, description: The item's ETag., schema: {type: string}}
  responses:
    Outcome: {description: What changed, content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}}
    StaleTexts:
      description: Stale translations. The item may be an ancestor, the field is empty for the label, and was is the old source if that is known.
      content:
        application/json:
          schema:
            type: object
            required: [texts]
            properties:
              texts:
                type: array
                items:
                  type: object
                  required: [item, field, lang, text, source, was]
                  properties: {item: {type: string}, field: {type: string}, lang: {type: string}, text: {type: string}, source: {type: string}, was: {type: string}}
    Failure:
      description: |
        The change was not made. 400 a malformed request; 401 no token; 403 read-only, or a foreign host or origin;
        404 not found; 405 another method; 409 the name is taken or old, a later commit is in the way, other layers
        are on, or the sources do not build; 412 If-Match, If-None-Match or the revision no longer holds; 413 too large; 415 not JSON;
        422 the data is refused; 428 no If-Match or revision; 500 a file cannot be read or written; 503 a file is busy.
      content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}
  schemas:
    Texts: {type: array, items: {type: string}}
    Counts: {type: array, items: {type: object, required: [name, items], properties: {name: {type: string}, items: {type: integer}}}}
    Places: {type: object, required: [total, places], properties: {total: {type: integer}, places: {$ref: "#/components/schemas/Failure/properties/problems", description: The first 100.}}}
    CellFormulas:
      type: array
      description: The formulas in workbooks that give a value. It cannot be changed in the record that has one.
      items: {type: object, required: [formula, place], properties: {formula: {type: string}, place: {type: string}, layer: {type: string, description: That of the record.}}}
    Item:
      type: object
      required: [name]
      properties:
        name: {type: string}
        hash: {type: string}
        kind: {type: string}
        parent: {type: string}
        more_parents: {$ref: "#/components/schemas/Texts", description: Where several have a value the earlier one wins.}
        $multiply: {type: object, additionalProperties: {}}
        $add: {type: object, additionalProperties: {}}
        $remove: {type: object, additionalProperties: {}}
        $append: {type: object, additionalProperties: {}}
        $on_unfit: {type: string, enum: [skip, error]}
        $layers: {type: array, description: "What each layer says, under the layer's name.", items: {$ref: "#/components/schemas/Item"}}
        template: {type: boolean}
        tags: {$ref: "#/components/schemas/Texts"}
        labels: {type: object, additionalProperties: {type: string}}
        fields: {type: object, additionalProperties: {}}
    Form:
      type: object
      description: |
        What all of an item's records say, as one. Where a relative change makes a value it has the result, so
        it is no definition. In place of a number, a client may send text such as *0.8, +=5, -=5 or =80.
      required: [name]
      properties:
        name: {type: string}
        kind: {type: string}
        parent: {type: string}
        more_parents: {$ref: "#/components/schemas/Texts"}
        template: {type: boolean}
        tags: {$ref: "#/components/schemas/Texts"}
        labels: {type: object, additionalProperties: {type: string}}
        fields: {type: object, additionalProperties: {}}
        changes:
          type: object
          description: The operands of relative changes as text, by layer, operation and path.
          additionalProperties: {type: object, additionalProperties: {type: object, additionalProperties: {type: string}}}
    Mark:
      type: object
      properties:
        layers: {$ref: "#/components/schemas/Texts", description: Those that changed the value.}
        relative: {type: string, description: "Its relative changes, such as ×0.9."}
        saves_to: {type: string, description: "The layer that an edit goes to by default, if any."}
    Place: {type: object, properties: {file: {type: string}, sheet: {type: string}, line: {type: integer}, cell: {type: string}}}
    Explanation:
      type: object
      required: [name, values]
      properties:
        name: {type: string}
        notes: {$ref: "#/components/schemas/Texts"}
        set_aside:
          type: array
          description: Records that do not count, since a layer replaces their item.
          items: {type: object, properties: {item: {type: string}, layer: {type: string}, by: {type: string}, place: {$ref: "#/components/schemas/Place"}}}
        values:
          type: array
          items:
            type: object
            required: [path, steps]
            properties:
              path: {type: string}
              field: {type: string}
              at: {type: string, description: The path with indexes in place of the keys of entries.}
              value: {}
              steps:
                type: array
                items:
                  type: object
                  required: [op]
                  properties:
                    op: {type: string, enum: [set, default, computed, multiply, add, remove, append]}
                    item: {type: string}
                    layer: {type: string}
                    place: {$ref: "#/components/schemas/Place"}
                    operand: {}
                    formula: {type: string}
                    value: {}
                    overridden: {type: boolean}
                    skipped: {type: string}
                    unfit: {type: boolean}
    Layers: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, needs: {$ref: "#/components/schemas/Texts"}, only_patches: {type: boolean, description: It cannot add an item.}}}}
    Link:
      type: object
      required: [name, hash]
      properties: {name: {type: string}, hash: {type: string}, kind: {type: string}, label: {type: string}, path: {type: string, description: Of the field that refers.}}
    Links: {type: object, required: [total, items], properties: {total: {type: integer}, items: {type: array, items: {$ref: "#/components/schemas/Link"}}}}
    Type:
      type: object
      required: [base, text]
      properties:
        base: {type: string, enum: [any, bool, int, uint, float, string, enum, ref, list, map, record]}
        text: {type: string, description: In the schema's notation.}
        record: {type: string, description: The name of one of the registry's records.}
        values: {$ref: "#/components/schemas/Texts"}
        kinds: {$ref: "#/components/schemas/Texts"}
        key: {$ref: "#/components/schemas/Type"}
        elem: {$ref: "#/components/schemas/Type"}
        open: {type: boolean}
        min: {type: number}
        max: {type: number}
        format: {type: string, enum: [datetime, date, duration, asset, flags, text]}
        spellings: {type: object, description: "The other spellings of an enum's values, and their numbers.", additionalProperties: {$ref: "#/components/schemas/Texts"}}
        by: {type: string, description: The field by which the entries of a list merge.}
        tag: {type: string, description: The field that says which case a union is.}
        cases: {type: object, description: The record of each case of a union., additionalProperties: {$ref: "#/components/schemas/Type"}}
        single: {type: boolean, description: The kind has exactly one item.}
        ordered: {type: boolean, description: The kind is listed in the order of its sources.}
        fields:
          type: array
          items:
            type: object
            required: [name, type]
            properties: {name: {type: string}, description: {type: string}, type: {$ref: "#/components/schemas/Type"}, default: {}, formula: {type: string}, required: {type: boolean}, unique: {type: boolean}, id: {type: boolean, description: It is never inherited.}}
    Registry:
      type: object
      required: [name, revision, items, read_only, built, languages, columns, templates, kinds, records]
      properties:
        name: {type: string}
        revision: {type: integer}
        items: {type: integer}
        read_only: {type: boolean}
        built: {type: boolean, description: Source files are the master copy.}
        layers:
          type: object
          description: Absent unless the project has layers.
          required: [declared, chosen, "on"]
          properties:
            declared: {$ref: "#/components/schemas/Layers"}
            chosen: {$ref: "#/components/schemas/Texts"}
            "on": {$ref: "#/components/schemas/Texts", description: "The chosen ones and those that they need, in the order in which they apply."}
        time_zone: {type: string, description: That of times which are written without an offset.}
        languages: {$ref: "#/components/schemas/Counts"}
        templates: {type: array, items: {$ref: "#/components/schemas/Link"}}
        kinds: {type: object, description: The empty name is for items with no declared kind., additionalProperties: {$ref: "#/components/schemas/Type"}}
        records: {type: object, additionalProperties: {$ref: "#/components/schemas/Type"}}
        columns:
          type: array
          items:
            type: object
            required: [path, keys, items, kinds, number, compound]
            properties:
              path: {type: string}
              keys: {$ref: "#/components/schemas/Texts"}
              items: {type: integer}
              kinds: {type: object, additionalProperties: {type: integer}}
              number: {type: boolean}
              compound: {type: boolean}
    Match: {type: array, description: A text in pieces of which every second one matches the search., items: {type: string}}
    ItemList:
      type: object
      required: [revision, total, partial, items, tags, kinds]
      properties:
        revision: {type: integer}
        total: {type: integer}
        partial: {type: boolean, description: No name or label has all the words.}
        tags: {$ref: "#/components/schemas/Counts"}
        kinds: {$ref: "#/components/schemas/Counts"}
        items:
          type: array
          items:
            type: object
            required: [name, hash, cells]
            properties:
              name: {type: string}
              hash: {type: string}
              kind: {type: string}
              label: {type: string}
              match: {$ref: "#/components/schemas/Match"}
              match_field: {type: string, description: "The text field and language, such as lore.de, if the match is a part of a description."}
              locked: {type: string, description: Why it cannot be changed.}
              layers: {$ref: "#/components/schemas/Texts", description: Those that have a record for it.}
              added_by: {type: string, description: The layer that added or replaced it.}
              cells:
                type: array
                items:
                  type: object
                  properties:
                    value: {}
                    text: {type: string, description: "A list, a map or a datetime as the table shows it, which an edit takes as its cell."}
                    inherited: {type: boolean}
                    layers: {$ref: "#/components/schemas/Mark/properties/layers"}
                    relative: {$ref: "#/components/schemas/Mark/properties/relative"}
                    saves_to: {$ref: "#/components/schemas/Mark/properties/saves_to"}
                    formula: {type: string, description: That of the default which computed the value.}
                    cell_formulas: {$ref: "#/components/schemas/CellFormulas"}
                    asset: {type: string, description: "The type of a value that is an asset, for /picture."}
                    match: {$ref: "#/components/schemas/Match"}
    NameList: {type: object, required: [revision, names], properties: {revision: {type: integer}, names: {$ref: "#/components/schemas/Texts"}}}
    RowList:
      type: object
      required: [revision, rows]
      properties:
        revision: {type: integer}
        rows:
          type: object
          description: By the name that was asked for. A name that leads to no item is left out.
          additionalProperties: {$ref: "#/components/schemas/ItemList/properties/items/items"}
    FileList:
      type: object
      required: [files]
      properties:
        files:
          type: array
          items:
            type: object
            required: [file, kinds, last, last_of]
            properties:
              file: {type: string}
              sheet: {type: string}
              layer: {type: string}
              prefix: {type: string, description: What the names of its items start with.}
              kind: {type: string, description: The kind that it gives its items.}
              key: {type: array, description: "The fields of its composite key, each as the keys and indexes that lead to it.", items: {type: array, items: {}}}
              templates: {type: boolean, description: It holds only templates.}
              kinds: {type: object, description: How many items it has of each kind., additionalProperties: {type: integer}}
              last: {type: string, description: Its last item. Give this as like to put a new item there.}
              last_of: {type: object, description: Its last item of each kind., additionalProperties: {type: string}}
    Plot:
      type: object
      required: [total, names, x]
      properties: {total: {type: integer}, names: {$ref: "#/components/schemas/Texts"}, x: {type: array, items: {type: number}}, "y": {type: array, items: {type: number}}}
    Details:
      type: object
      required: [revision, etag, definition, resolved, redirects, used_by, children]
      properties:
        revision: {type: integer}
        etag: {type: string, description: "That of /items/{item}, for If-Match."}
        definition: {$ref: "#/components/schemas/Item"}
        form: {$ref: "#/components/schemas/Form"}
        marks: {type: object, description: By paths as in problems., additionalProperties: {$ref: "#/components/schemas/Mark"}}
        chosen: {$ref: "#/components/schemas/Texts", description: The registry's layers.}
        layers: {$ref: "#/components/schemas/Texts", description: Those that have a record for the item.}
        added_by: {type: string}
        resolved: {$ref: "#/components/schemas/Item"}
        parent: {$ref: "#/components/schemas/Item"}
        computed: {$ref: "#/components/schemas/Texts", description: The fields that have their computed defaults.}
        parent_computed: {$ref: "#/components/schemas/Texts", description: "Those of the parent, which are not inherited."}
        redirects: {$ref: "#/components/schemas/Texts"}
        used_by: {$ref: "#/components/schemas/Links"}
        children: {$ref: "#/components/schemas/Links"}
        cell_formulas: {type: object, description: By paths as in problems., additionalProperties: {$ref: "#/components/schemas/CellFormulas"}}
        place: {type: string}
        locked: {type: string}
    Edits:
      type: object
      required: [revision, edits]
      properties:
        revision: {type: integer, description: "What the client saw. A value that has changed since is a conflict, and a list counts as one value."}
        edits:
          type: array
          items:
            type: object
            required: [path]
            properties:
              items: {$ref: "#/components/schemas/Texts"}
              filter: {type: object, properties: {q: {type: string}, lang: {type: string}, tag: {$ref: "#/components/schemas/Texts"}, kind: {type: string}, where: {type: string}, changed_by: {type: string}, missing: {type: string}, stale: {type: string}}}
              except: {$ref: "#/components/schemas/Texts"}
              path: {type: string}
              text: {type: string, description: As for `itemreg set`. Empty text resets the value.}
              formula: {type: string, description: An expression in place of text. It skips items that lack an input.}
              cell:
                type: string
                description: |
                  In place of text, a value as a table's cell holds it: .5, fuel|ore, coal:1|tin:2, or what /items
                  gives as text. An item that has this value, if only by inheriting it, stays as it is.
                  A new tag of a union drops the fields that its case does not have.
                  Over a number, *0.8, +=5 and -=5 are relative changes, and =80 is a plain value in the place of one.
              add: {type: string, description: "In place of text, tags to add, as in fuel|ore. This never conflicts."}
              remove: {type: string, description: "In place of text, tags to remove."}
              revision: {type: integer, description: "What the client saw of this value, if not the revision of the whole."}
    FieldChanges: {type: array, items: {type: object, required: [path], properties: {path: {type: string}, old: {}, new: {}}}}
    Outcome:
      type: object
      required: [revision, committed, total, changes]
      properties:
        revision: {type: integer}
        committed: {type: boolean}
        name: {type: string, description: The new name of a record that is named after its content or its key.}
        renamed: {type: object, description: "In a project, the new names of items by their old ones. A record with a composite key may keep no old name.", additionalProperties: {type: string}}
        layers: {$ref: "#/components/schemas/Texts", description: "If any layer is on, those whose records change. Empty text is the project's own files."}
        files: {$ref: "#/components/schemas/Texts", description: The source files that were written.}
        warnings: {$ref: "#/components/schemas/Failure/properties/problems", description: "Of layers that the change should have reached, and of formulas that it leaves without a result."}
        skipped: {$ref: "#/components/schemas/Places", description: What skip_unwritable has left out.}
        recalculated: {$ref: "#/components/schemas/Places", description: "The values that formulas in workbooks have changed, which are among the changes."}
        retired: {$ref: "#/components/schemas/Texts", description: The names that the commit retired. It cannot be undone.}
        total: {type: integer}
        changes:
          type: array
          items:
            type: object
            required: [op, what]
            properties:
              op: {type: string, enum: [added, changed, removed, renamed]}
              what: {type: string, enum: [item, template, registry]}
              name: {type: string}
              old_name: {type: string}
              fields: {$ref: "#/components/schemas/FieldChanges"}
    CommitList:
      type: object
      required: [total, commits]
      properties:
        total: {type: integer}
        commits:
          type: array
          items:
            type: object
            required: [revision, time, author, message, added, changed, removed]
            properties:
              revision: {type: integer}
              time: {type: string, format: date-time}
              author: {type: string}
              message: {type: string}
              added: {type: integer}
              changed: {type: integer}
              removed: {type: integer}
              fields: {$ref: "#/components/schemas/FieldChanges"}
    Event:
      type: object
      required: [revision, total, items]
      properties:
        revision: {type: integer}
        total: {type: integer, description: How many items changed. Up to 100 are named.}
        items: {$ref: "#/components/schemas/Texts"}
        trouble: {$ref: "#/components/schemas/Failure", description: Why the data may be out of date.}
        warnings: {$ref: "#/components/schemas/Failure/properties/problems", description: "Of the last build: conflicts between layers, and skipped changes."}
        layers: {$ref: "#/components/schemas/Layers"}
    Failure:
      type: object
      required: [error]
      properties:
        error: {type: string}
        problems:
          type: array
          items:
            type: object
            required: [message]
            properties:
              item: {type: string}
              path: {type: string}
              message: {type: string}
              suggestion: {type: string}
              file: {type: string}
              sheet: {type: string}
              line: {type: integer}
              cell: {type: string}
        hidden_by: {type: string, description: The last layer that would hide or change a refused value.}
        skippable: {type: boolean, description: "With skip_unwritable=true, the rest of the change would be saved."}
        only_there: {type: boolean, description: "No earlier record can take the change, even with anyway=true."}
        conflicts: {type: array, items: {type: object, required: [item, path], properties: {item: {type: string}, path: {type: string}, now: {}}}}
