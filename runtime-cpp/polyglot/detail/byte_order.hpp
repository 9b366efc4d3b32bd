// Turns a package's numbers round, so that a big-endian machine can read them in place.
#ifndef POLYGLOT_DETAIL_BYTE_ORDER_HPP
#define POLYGLOT_DETAIL_BYTE_ORDER_HPP

#include "image.hpp"

namespace polyglot::detail::updates {

/// Reverses each number of `width` bytes among the first `size` bytes of each of `count` values.
inline void swap_numbers(u8* value, u32 count, u32 stride, u32 size, u32 width) noexcept {
    for (u32 row = 0; width > 1 && row < count; ++row) {
        for (u8 *number = value + row * stride, *end = number + size; number != end; number += width) {
            for (u8 *low = number, *high = number + width - 1; low < high; ++low, --high) {
                const u8 byte = *low;
                *low = *high, *high = byte;
            }
        }
    }
}

inline void swap_values(const schema_tables& schema, u32 type_position, u8* first, u32 count, u32 stride) noexcept {
    const type_entry& type = schema.types[type_position];
    if (type.kind == code::structure) {
        if (schema.structs[type.id].tagged) swap_numbers(first, count, stride, 2, 2);
        for (u32 id = type.id; id != none; id = schema.structs[id].base) {
            for (u32 i = schema.structs[id].fields.first; i < schema.structs[id].fields.end(); ++i) {
                swap_values(schema, schema.fields[i].type, first + schema.fields[i].offset, count, stride);
            }
        }
    } else if (type.kind == code::fixed_array) {
        const u32 size = schema.types[type.item].size;
        for (u32 row = 0; row < count; ++row) swap_values(schema, type.item, first + row * stride, type.length, size);
    } else if (type.kind == code::optional) {
        swap_values(schema, type.item, first, count, stride);
    } else if (type.kind == code::entry) {
        swap_values(schema, type.key, first, count, stride);
        swap_values(schema, type.item, first + schema.value_offset(type), count, stride);
    } else {
        swap_numbers(first, count, stride, type.size, type.align);  // All else is made of numbers of its alignment.
    }
}

/// Swaps the sections in `data`, a copy of the package. The header, schema and directory stay as they are.
inline void swap_sections(const image& package, u8* data) noexcept {
    for (const section& one : package.sections) {
        if (one.kind == section_kind::objects || one.kind == section_kind::pool) {
            swap_values(*package.schema, one.type, data + one.position, one.count, one.stride);
        } else if (one.stride > 1) {
            swap_numbers(data + one.position, 1, 0, one.size, 4);
        }
    }
}

}  // namespace polyglot::detail::updates

#endif
