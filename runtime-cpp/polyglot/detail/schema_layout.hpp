// Works out the size of every type of a parsed schema, and checks that every field has its own room.
#ifndef POLYGLOT_DETAIL_SCHEMA_LAYOUT_HPP
#define POLYGLOT_DETAIL_SCHEMA_LAYOUT_HPP

#include "schema.hpp"

namespace polyglot::detail {

constexpr bool can_be_map_key(code kind) noexcept {
    return is_integer(kind) || kind == code::enumeration || kind == code::string || kind == code::name;
}

/// A type follows those that it holds, so one pass is enough. Returns the fault, or null.
inline const char* measure_types(schema_tables& schema) noexcept {
    for (type_entry& type : schema.types) {
        if (type.size) continue;
        u64 size = 8;
        type.align = 4;
        if (type.kind == code::enumeration) {
            size = type.align = schema.simple(schema.enums[type.id].integer).size;
        } else if (type.kind == code::structure) {
            size = schema.structs[type.id].size, type.align = schema.structs[type.id].align;
        } else if (type.kind == code::subtype) {
            size = type.align = 2;
        } else if (is_pointer(type.kind)) {
            size = 4;
        } else if (!is_array_span(type.kind)) {
            const type_entry& item = schema.types[type.item];
            type.align = item.align;
            size = type.kind == code::fixed_array ? u64{item.size} * type.length : item.size + item.align;
            if (type.kind == code::entry) {
                const type_entry& key = schema.types[type.key];
                if (!can_be_map_key(key.kind)) return "a map's key has an unfit type";
                if (key.align > type.align) type.align = key.align;
                size = align_up(schema.value_offset(type) + item.size, type.align);
            }
        }
        if (size > limits::struct_size && type.kind != code::entry) return "a value is too large";
        type.size = static_cast<u32>(size);
    }
    return nullptr;
}

/// Bases and embedded structs within one another. Past the limit if the struct embeds itself.
inline u32 struct_depth(const schema_tables& schema, u32 id, u32 level, list<u32>& depths) noexcept {
    if (depths[id]) return depths[id];
    if (level > limits::struct_depth) return level;
    const struct_entry& declared = schema.structs[id];
    u32 deepest = declared.base == none ? 0 : struct_depth(schema, declared.base, level + 1, depths);
    for (u32 field = declared.fields.first; field < declared.fields.end() && deepest < limits::struct_depth; ++field) {
        const type_entry* type = &schema.types[schema.fields[field].type];
        while (type->kind == code::fixed_array) type = &schema.types[type->item];
        const u32 depth = type->kind == code::structure ? struct_depth(schema, type->id, level + 1, depths) : 0;
        if (depth > deepest) deepest = depth;
    }
    return depths[id] = deepest + 1;
}

/// Returns the fault, or null.
inline const char* lay_out(schema_tables& schema) {
    if (const char* fault = measure_types(schema)) return fault;
    list<u32> depths(schema.structs.size(), 0);
    list<u64> by_offset;
    for (u32 id = 0; id < schema.structs.size(); ++id) {
        const struct_entry& declared = schema.structs[id];
        if (struct_depth(schema, id, 1, depths) > limits::struct_depth) {
            return "a struct embeds itself, or structs are nested too deeply";
        }
        if (!declared.tagged && (declared.base != none || declared.last_id > id)) return "a hierarchy has no tag";
        u32 end = declared.tagged ? 2 : 0, align = end;
        if (declared.base != none)
            end = schema.structs[declared.base].size, align = schema.structs[declared.base].align;
        by_offset.clear();
        for (u32 field = declared.fields.first; field < declared.fields.end(); ++field) {
            by_offset.add(u64{schema.fields[field].offset} << 32 | field);
        }
        by_offset.sort();
        for (const u64 packed : by_offset) {
            const field_entry& field = schema.fields[static_cast<u32>(packed)];
            const type_entry& type = schema.types[field.type];
            if (field.offset < end || field.offset % type.align) return "a field is misplaced";
            end = field.offset + type.size;
            if (type.align > align) align = type.align;
        }
        if (end > declared.size || align > declared.align) return "a struct is too small for its fields";
    }
    return nullptr;
}

}  // namespace polyglot::detail

#endif
