// Builds sorted indexes and hash tables exactly as a writer does. See docs/format.md.
#ifndef POLYGLOT_DETAIL_INDEX_BUILDER_HPP
#define POLYGLOT_DETAIL_INDEX_BUILDER_HPP

#include "assembly.hpp"
#include "ordering.hpp"

namespace polyglot::detail::updates {

/// The index of a hash or sorted section, or `none` for the table of paths.
inline u32 index_of(const section& one) noexcept { return one.kind == section_kind::sorted ? one.id : one.id - 1; }

/// A checked sorted index over one section of an earlier package, whose order may still be right.
struct stored_order {
    const u8* data = nullptr;
    u32 entries = 0;  ///< The position of its pointers, which are as many as the objects.
    const section* objects = nullptr;
};

class index_builder {
public:
    u32 buckets = 0;
    u32 repeated = 0;       ///< The position of an element whose key should be unique and is not, or 0.
    bool in_place = false;  ///< The objects of its one section lie in the index's order, so it needs no section.

    /// Indexes the checked elements of neighbouring sections. `id` is `none` for the table of paths.
    void build(const u8* data, const schema_tables& schema, u32 id, const section* covered, u32 section_count,
               stored_order stored = {}) {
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
        entries_ = list<u32>::unset(total);
        count_ = total;
        if (!hashed && stored.data && stored.objects->count == total && section_count == 1 &&
            carry_over(stored, *covered, unique)) {
            return;
        }
        u32* next = entries_.begin();
        for (const section* one = covered; one != covered + section_count; ++one) {
            for (u32 row = 0, count = one->count, at = one->position, stride = one->stride; row < count; ++row) {
                *next++ = at + row * stride;
            }
        }
        for (u32 i = 0; i < field_count_; ++i) {
            if (fields_[i].partial) leave_out_absent(fields_[i]);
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
        const u32 *const entries = entries_.begin(), moved = origin - origin_, count = count_, first = one.position;
        if (in_place) {
            for (u32 i = 0; i < count; ++i) store_pointer(data, first + 4 * i, origin + i * stride_);
            return;
        }
        for (u32 i = 0, at = first; i < count; ++i, at += 4) {
            store(data + at, (entries[i] + moved - at - 1) & mask_of(entries[i]));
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

    void leave_out_absent(key_field field) noexcept {
        u32 kept = 0;
        for (const u32 object : entries_) {
            if (has_value(data_ + object + field.offset, field)) entries_[kept++] = object;
        }
        entries_.shorten(kept);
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

    /// The first field mostly decides, and is then all that is read.
    bool lies_in_order(const section& objects, bool unique) noexcept {
        const u32 stride = objects.stride, end = objects.position + objects.size;
        const key_field first = fields_[0];
        u64 before = 0;
        u32 equal = 0;
        for (u32 at = objects.position; at < end; at += stride) {
            const u64 next = is_text(first.kind) ? 0 : rank(at, first);
            if (next <= before && at != objects.position) {
                const int order = compare(at - stride, at);
                if (order > 0) return false;
                if (unique && order == 0) equal = at;
            }
            before = next;
        }
        for (const key_field* field = fields_; field != fields_ + field_count_; ++field) {
            for (u32 at = objects.position; field->partial && at < end; at += stride) {
                if (!has_value(data_ + at + field->offset, *field)) return false;
            }
        }
        repeated = equal;
        return true;
    }

    /// Lists the objects in a stored order. False unless that proves to be what sorting would give: entries that rise
    /// strictly are distinct, so as many as there are objects are all of them.
    bool carry_over(stored_order stored, const section& objects, bool unique) noexcept {
        for (u32 i = 0; i < field_count_; ++i) {
            if (fields_[i].partial) return false;
        }
        const key_field first = fields_[0];
        const bool rank_is_all = field_count_ == 1 && !is_text(first.kind);
        const auto shift = static_cast<u32>(std::countr_zero(stored.objects->stride));
        const u32 scale = inverse_of(stored.objects->stride >> shift) * objects.stride;
        const u32 old_start = stored.objects->position, start = objects.position;
        u32 from = stored.entries, before = 0;
        u64 rank_before = 0;
        for (u32& entry : entries_) {
            const u32 at = start + ((from + 1 + load<u32>(stored.data + from) - old_start) >> shift) * scale;
            const u64 next = is_text(first.kind) ? 0 : rank(at, first);
            if (next <= rank_before && before) {
                const int order = next < rank_before ? 1 : rank_is_all ? 0 : compare(before, at);
                if (order > 0 || (order == 0 && (unique || at <= before))) return false;
            }
            entry = before = at, rank_before = next, from += 4;
        }
        return true;
    }

    void sort(bool unique) {
        const u32 count = entries_.size();
        auto keys = list<u64>::unset(count);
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
            sort_by_keys(entries_, keys, unique && i == 0);
        }
        for (u32 row = 1; unique && row < count; ++row) {
            if (keys[row - 1] == keys[row] && compare(entries_[row - 1], entries_[row]) == 0) repeated = entries_[row];
        }
    }

    /// A counting sort by starting slot puts each key where inserting them in that order would.
    void hash(u32 offset) {
        const u32 count = entries_.size(), wanted = count < 3 ? 4 : count + count / 3;
        buckets = static_cast<u32>(align_up(wanted, std::bit_floor(wanted) / 4));
        auto homes = list<u64>::unset(count);  // The starting slot, above the tag.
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
