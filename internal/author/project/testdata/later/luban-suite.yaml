defaults:
  null: "null"
time_zone: "+08:00"
sources:
  - {files: suites/luban/multi_column.xlsx, kind: multi_column, key: id, prefix: columns/}
  - {files: suites/luban/multi_level_title.xlsx, kind: multi_level_title, key: id, prefix: titles/}
  - {files: suites/luban/multi_rows_record.xlsx, kind: multi_rows_record, key: id, prefix: rows/, ignore: multi_rows3}
  - {files: suites/luban/test_map.xlsx, kind: test_map, key: id, prefix: maps/}
  - {files: suites/luban/global_constants.xlsx, kind: global_constants}
  - {files: suites/luban/define_from_excel.xlsx, kind: define_from_excel, key: id, prefix: typed/}
  - {files: suites/luban/full_type.xlsx, kind: full_type, key: x4, prefix: full/, ignore: [__type__, x11, v2, v3, v4]}
  - files: suites/luban/item_system.xlsx
    sheets: 通用道具表
    kind: item_system
    key: id
    ignore: [quantifier, show_in_bag, min_show_level, expire, out_date_change, batch_usable, progress_time_when_use, show_hint_when_use,
             obtain_daily_limit, droppable, destroy_on_leave_map, level_up_id, max_own_num, price, use_type]
schema:
  enums:
    letter: {NONE: 0, A: 1, B: 2, C: 4}
    bit: {A: 1, B: 2, C: 4, D: 8}
    major: {货币: 1, 服装: 2, 消耗品: 4}
    minor: {钻石: 101, 金币: 102, 银币: 103, 经验: 104, 能量点: 105, 发型: 210, 外套: 220, 上衣: 230, 裙子: 242, 袜子: 250, 鞋子: 260,
            发饰: 271, 手持物: 278, 连衣裙: 290, 食物: 403, 特殊工具: 424}
    quality: {white: {value: 0, also: 白}, blue: {value: 2, also: 蓝}, purple: {also: 紫}}
    # The tool looks this key up in a table of translations, which the suite lacks.
    translated: {苹果: {also: /apple}}
  records:
    triple: {y1: int, y2: int, y3: int}
    pair: {z2: int, z3: int}
    short_row: {id: int, x: int}
    long_row: {id: int, x: int, y: float}
    choice: {y1: int, y2: bool}
    vec2: {x: float, y: float}
    vec3: {x: float, y: float, z: float}
    vec4: {x: float, y: float, z: float, w: float}
  unions:
    dynamic:
      DemoD2: {$also: 测试别名, x1: int, x2: int}
      DemoE1: {x1: int, x3: int, x4: int}
      RoleInfo: {x1: int, x3: int, role_id: int}
    shape:
      Circle: {radius: float}
      Rectangle: {width: float, height: float}
  kinds:
    multi_column:
      fields: {id: int, a: triple, b: triple, c: triple}
    multi_level_title:
      fields: {id: int, name: string, x1: {y2: pair, y3: int}, x2_0: pair, x2: list<pair>, x3: list<pair>, x4: list<pair>}
    multi_rows_record:
      fields:
        id: int
        name: string
        one_rows: list<short_row>
        multi_rows1: list<short_row>
        multi_rows2: list<short_row>
        multi_rows4: map<int, long_row>
        multi_rows5: [{id: int, items: list<short_row>}]
        multi_rows6: map<int, long_row>
        multi_rows7: map<int, int>
    test_map:
      fields: {id: int, x1: "map<int32, int>", x2: "map<int64, int>", x3: map<int>, x4: "map<letter, int>"}
    global_constants:
      single: true
      fields: {x1: int, x2: int, x3: int, x4: int, x5: int, x6: int, x7: list<int>}
    define_from_excel:
      fields: {id: int, x1: bool, x5: int, x6: float, x8: int, x10: string, x13: letter, x13_2: flags<bit>, x13_3: flags<bit>, x14: dynamic, x15: shape,
               v2: vec2, t1: datetime, k1: list<int>, k2: list<int>, k8: "map<int, int>", k9: list<choice>, k10: list<vec3>, k11: list<vec4>, v11: vec3}
    full_type:
      fields: {x1: bool, x2: uint8, x3: int16, x4: int32, x5: int, x6: float, x7: float, x8_0: int16, x8: int, x9: int, x10: string, x12: {x1: int},
               x13: letter, x14: dynamic, s1: translated, t1: datetime, k1: list<int>, k2: list<int>, k5: list<int>, k8: "map<int, int>",
               k9: list<choice>, k15: list<dynamic>}
    item_system:
      fields: {id: int, name: string, major_type: major, minor_type: minor, max_pile_num: int, quality: quality, icon: string,
               icon_backgroud: string, icon_mask: string, desc: string, show_order: int}
