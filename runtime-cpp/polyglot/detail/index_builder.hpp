// Builds sorted indexes and hash tables exactly as a writer does. See docs/format.md.
#ifndef POLYGLOT_DETAIL_INDEX_BUILDER_HPP
#define POLYGLOT_DETAIL_INDEX_BUILDER_HPP

#include "assembly.hpp"
#include "ordering.hpp"

namespace polyglot::detail::updates {

/// The index of a hash or sorted section, or `none` for the table of paths.
inline u32 index_of(const section& one) noexcept { return one.kind == section_kind::sorted ? one.id : one.id - 1; }

class index_builder {
public:
    u32 buckets = 0;
    u32 repeated = 0;       ///< The position of an element whose key should be unique and is not, or 0.
    bool in_place = false;  ///< The objects of its one section lie in the index's order, so it needs no section.

    /// Indexes the checked elements of neighbouring sections. `id` is `none` for the table of paths.
    void build(const u8* data, const schema_tables& schema, u32 id, const section* covered, u32 section_count) {
        data_ = data, origin_ = covered->position, field_count_ = 0;
        for (u32 i = 0; id != none && i < schema.indexes[id].field_count; ++i) {
            const field_entry& field = schema.fields[schema.indexes[id].fields[i]];
            const bool optional = schema.types[field.type].kind == code::optional;
            const type_entry& type = schema.types[optional ? schema.types[field.type].item : field.type];
            const bool partial = optional || type.kind == code::pointer || is_float(type.kind);
            fields_[field_count_++] = {field.offset, type.size, sign_bit(schema, type), type.kind, optional, partial};
        }
        const bool hashed = id == none || schema.indexes[id].hashed;
        const bool unique = hashed || schema.indexes[id].kind != index_kind::index;
        if (!hashed && section_count == 1 && lies_in_order(*covered, unique)) {
            in_place = true;
            stride_ = covered->stride, count_ = covered->count;
            return;
        }
        u32 total = 0;
        for (u32 i = 0; i < section_count; ++i) total += covered[i].count;
        entries_.reserve(total);
        for (const section* one = covered; one != covered + section_count; ++one) {
            for (u32 at = one->position; at < one->position + one->size; at += one->stride) {
                if (holds(at)) entries_.add(at);
            }
        }
        hashed ? hash(id == none ? 0 : fields_[0].offset) : sort(unique);
        count_ = entries_.size();
    }

    u32 count() const noexcept { return count_; }

    /// Writes a section of this index's size. `origin` is where the first covered section now lies.
    void write(u8* data, const section& one, u32 origin) const noexcept {
        if (one.kind == section_kind::hash_tags) {
            std::memcpy(data + one.position, tags_.begin(), count_);
            return;
        }
        const u32 *const entries = entries_.begin(), moved = origin - origin_, count = count_;
        for (u32 i = 0, at = one.position; i < count; ++i, at += 4) {
            const u32 target = in_place ? origin_ + i * stride_ : entries[i];
            store(data + at, (target + moved - at - 1) & mask_of(target));
        }
    }

private:
    struct key_field {
        u32 offset, size;
        u64 sign;
        code kind;
        bool optional;
        bool partial;  ///< Whether some values leave an object out of the index.
    };

    static u64 top_bit(const key_field& field) noexcept { return u64{1} << (8 * field.size - 1); }

    POLYGLOT_INLINE bool holds(u32 object) const noexcept {
        for (const key_field* field = fields_; field != fields_ + field_count_; ++field) {
            if (field->partial && !has_value(data_ + object + field->offset, *field)) return false;
        }
        return true;
    }

    static bool has_value(const u8* at, const key_field& field) noexcept {
        if (field.optional && !at[field.size]) return false;
        if (field.kind == code::pointer) return load<u32>(at) != 0;
        const u64 infinity = field.size == 4 ? 0x7F800000 : 0x7FF0000000000000;
        return !is_float(field.kind) || (load_unsigned(at, field.size) & ~top_bit(field)) <= infinity;
    }

    /// A number that orders as a field that is not text does.
    POLYGLOT_INLINE u64 rank(u32 object, const key_field& field) const noexcept {
        const u32 at = object + field.offset;
        const u64 bits = load_unsigned(data_ + at, field.size);
        if (is_pointer(field.kind)) return at + static_cast<u32>(bits);
        if (!is_float(field.kind)) return bits ^ field.sign;
        const u64 top = top_bit(field);
        return bits & top ? top - (bits ^ top) : top + bits;
    }

    int compare(u32 a, u32 b) const noexcept {
        for (const key_field* field = fields_; field != fields_ + field_count_; ++field) {
            if (is_text(field->kind)) {
                const int order = compare_texts(span_text(data_, a + field->offset),
                                                span_text(data_, b + field->offset), collation_of(field->kind));
                if (order) return order;
            } else if (const u64 x = rank(a, *field), y = rank(b, *field); x != y) {
                return x < y ? -1 : 1;
            }
        }
        return 0;
    }

    bool lies_in_order(const section& objects, bool unique) noexcept {
        const u32 stride = objects.stride, end = objects.position + objects.size;
        if (!holds(objects.position)) return false;
        for (u32 at = objects.position + stride; at < end; at += stride) {
            const int order = compare(at - stride, at);
            if (order > 0 || !holds(at)) return false;
            if (unique && order == 0) repeated = at;
        }
        return true;
    }

    void sort(bool unique) {
        const u32 count = entries_.size();
        list<u64> keys(count, 0);
        for (u32 i = field_count_; i-- > 0;) {
            const key_field field = fields_[i];
            if (is_text(field.kind)) {
                list<text_key> texts;
                for (u32 row = 0; row < count; ++row) {
                    texts.add({span_text(data_, entries_[row] + field.offset), row, collation_of(field.kind)});
                }
                rank_texts(texts, keys);
            } else {
                for (u32 row = 0; row < count; ++row) keys[row] = rank(entries_[row], field);
            }
            sort_by_keys(entries_, keys);
        }
        for (u32 row = 1; unique && row < count; ++row) {
            if (keys[row - 1] == keys[row] && compare(entries_[row - 1], entries_[row]) == 0) repeated = entries_[row];
        }
    }

    /// A counting sort by starting slot puts each key where inserting them in that order would.
    void hash(u32 offset) {
        const u32 count = entries_.size(), wanted = count < 3 ? 4 : count + count / 3;
        buckets = static_cast<u32>(align_up(wanted, std::bit_floor(wanted) / 4));
        list<u64> homes(count, 0);  // The starting slot, above the tag.
        list<u32> next(buckets, 0);
        for (u32 row = 0; row < count; ++row) {
            const std::string_view key = span_text(data_, entries_[row] + offset);
            const u64 hashed = xxh64(key.data(), key.size());
            homes[row] = (hashed >> 32) * buckets >> 32 << 8 | 0x80 | (hashed & 0x7F);
        }
        for (const u64 home : homes) ++next[static_cast<u32>(home >> 8)];
        u32 end = 0;
        for (u32 bucket = 0, total = buckets; bucket < total; ++bucket) {
            const u32 start = end > bucket ? end : bucket;
            end = start + next[bucket];
            next[bucket] = start;
        }
        list<u32> slots((end > buckets ? end : buckets) + hash_tail, 0);
        tags_ = list<u8>(slots.size(), 0);
        for (u32 row = 0; row < count; ++row) {
            const u32 place = next[static_cast<u32>(homes[row] >> 8)]++;
            slots[place] = entries_[row], tags_[place] = static_cast<u8>(homes[row]);
        }
        entries_.swap(slots);
        for (u32 bucket = 0, start = 0; bucket < buckets; start = next[bucket++]) {
            if (start < bucket) start = bucket;
            if (next[bucket] - start > 1) find_repeat({start, next[bucket] - start}, offset);
        }
    }

    /// Equal keys start at one slot and have one tag, so few keys are ever compared.
    void find_repeat(rows slots, u32 offset) {
        u64 seen[2] = {}, twice = 0;
        for (u32 i = slots.first; i < slots.end(); ++i) {
            u64& half = seen[tags_[i] >> 6 & 1];
            twice |= half & u64{1} << (tags_[i] & 63);
            half |= u64{1} << (tags_[i] & 63);
        }
        if (!twice) return;
        list<text_key> keys;
        for (u32 i = slots.first; i < slots.end(); ++i) keys.add({span_text(data_, entries_[i] + offset), entries_[i]});
        keys.sort();
        for (u32 i = 1; i < keys.size(); ++i) {
            if (keys[i].equals(keys[i - 1].text)) repeated = keys[i].row;
        }
    }

    const u8* data_ = nullptr;
    key_field fields_[limits::index_fields] = {};
    u32 field_count_ = 0, origin_ = 0, stride_ = 0, count_ = 0;
    list<u32> entries_;  ///< Positions, or 0 for an empty slot.
    list<u8> tags_;
};

}  // namespace polyglot::detail::updates

#endif
