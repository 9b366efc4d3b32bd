// What lies at each offset of an element and is more than a plain number.
#ifndef POLYGLOT_DETAIL_SLOTS_HPP
#define POLYGLOT_DETAIL_SLOTS_HPP

#include "schema.hpp"

namespace polyglot::detail {

/// A bool, enum, `type<>`, text span, pointer or array span. A slot whose type is a struct is that struct's tag.
struct slot {
    u32 offset;
    u32 type;
};

/// Appends the slots of a value. There are never more than it has bytes.
inline void add_slots(const schema_tables& schema, u32 type_position, u32 offset, list<slot>& found) {
    const type_entry& type = schema.types[type_position];
    if (type.kind == code::structure) {
        if (schema.structs[type.id].tagged) found.add({offset, type_position});
        for (u32 id = type.id; id != none; id = schema.structs[id].base) {
            const rows fields = schema.structs[id].fields;
            for (u32 field = fields.first; field < fields.end(); ++field) {
                add_slots(schema, schema.fields[field].type, offset + schema.fields[field].offset, found);
            }
        }
    } else if (type.kind == code::fixed_array) {
        const u32 first = found.size(), stride = schema.types[type.item].size;
        add_slots(schema, type.item, offset, found);
        const u32 added = found.size() - first;
        for (u32 i = 0; i < added * (type.length - 1); ++i) {
            found.add({found[first + i].offset + stride, found[first + i].type});
        }
    } else if (type.kind == code::optional) {
        add_slots(schema, type.item, offset, found);
        found.add({offset + schema.types[type.item].size, static_cast<u32>(code::boolean)});
    } else if (type.kind == code::entry) {
        add_slots(schema, type.key, offset, found);
        add_slots(schema, type.item, offset + schema.value_offset(type), found);
    } else if (type.kind == code::boolean || is_text(type.kind) || type.kind >= code::bigint) {
        found.add({offset, type_position});
    }
}

}  // namespace polyglot::detail

#endif
