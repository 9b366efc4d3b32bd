// Walks a package's types and a reader's side by side, to find the result's pools and the jobs that fill its sections.
#ifndef POLYGLOT_DETAIL_REPACK_PLAN_HPP
#define POLYGLOT_DETAIL_REPACK_PLAN_HPP

#include "repack_jobs.hpp"

namespace polyglot::detail::updates {

/// Neighbouring elements of a section of the result that have one origin.
struct part {
    transfer values;
    input* source;
    /// If `from` is null, each of the values is the `constant_size` bytes of a default array.
    const type_entry *from, *to;
    field_name name{};
    u32 constant_size = 0;
    u32 section = 0;
    u32 span_job = 0;  ///< For a pool, the job that aims at these elements.
    rows jobs{};
};

class repack_plan {
public:
    list<section> sections;
    list<part> parts;  ///< In the order of their sections.
    list<job> jobs;
    u64 text_size = 0;       ///< Of the inputs' text and `added_text` together.
    std::string added_text;  ///< Defaults and paths, which follow the inputs' text.
    failure failed;

    explicit repack_plan(const schema_tables& schema) noexcept : schema_(schema) {}
    repack_plan(const repack_plan&) = delete;
    repack_plan& operator=(const repack_plan&) = delete;
    ~repack_plan() {
        for (void* block : scratch_) ::operator delete(block);
    }

    /// Memory that lasts as long as the plan.
    template <class T>
    T* allocate(u64 count) {
        return static_cast<T*>(scratch_[scratch_.add(allocate_array<T>(count))]);
    }

    void refuse_size() { failed = refuse(reason::size, "the converted package would be too large"); }

    void refuse_field(field_name name, std::string_view fault) {
        const std::string_view owner = first_name(schema_, schema_.structs[name.owner].names);
        failed = refuse(reason::schema, "the package has another schema and cannot be converted: ",
                        joined({owner, ".", first_name(schema_, schema_.fields[name.field].names), ": ", fault}));
    }

    /// False if the result would be too large.
    bool reserve(u64 bytes) {
        if ((size_ += bytes) > limits::package_size && !failed) refuse_size();
        return !failed;
    }

    /// Returns its start within the result's text.
    u32 add_text(std::string_view start, std::string_view rest = {}) {
        const u64 position = text_size, size = u64{start.size()} + rest.size() + 1;
        if (!reserve(size)) return 0;
        added_text.append(start).append(rest).push_back('\0');
        text_size += size;
        return static_cast<u32>(position);
    }

    /// Puts a part at the end of the last section, and returns its first row there.
    u32 append(part next) {
        section& last = sections[next.section = sections.size() - 1];
        const u32 row = last.count, step = next.from ? last.stride : next.constant_size;
        if (!reserve(u64{next.values.count} * step)) return 0;
        next.values.to = {row * last.stride, step};
        last.count += next.values.count * (step / last.stride);
        parts.add(next);
        return row;
    }

    /// Plans every part, breadth first, so that the pools come in the directory's order.
    void plan_parts() {
        for (u32 i = 0; i < parts.size() && !failed; ++i) {
            current_ = parts[i];
            current_.jobs.first = jobs.size();
            current_.from ? convert(*current_.from, *current_.to, current_.values)
                          : copy(current_.values, current_.constant_size);
            parts[i].jobs = {current_.jobs.first, jobs.size() - current_.jobs.first};
            if (i + 1 == parts.size() || parts[i + 1].section != current_.section) add_pools();
        }
    }

private:
    static bool is_optional(code kind) noexcept { return kind == code::optional || kind == code::boxed; }

    matching& schemas() const noexcept { return current_.source->schemas; }
    const type_entry& stored(u32 type) const noexcept { return schemas().stored->types[type]; }
    const type_entry& wanted(u32 type) const noexcept { return schema_.types[type]; }
    void fail(std::string_view fault) { refuse_field(current_.name, fault); }

    job& add_job(action what, const transfer& values, u32 width = 0, u64 value = 0) {
        return jobs[jobs.add(
            {what, values, current_.section, current_.source, current_.name, nullptr, nullptr, width, 0, value})];
    }

    void add_job(action what, const transfer& values, const type_entry& from, const type_entry& to) {
        job& added = add_job(what, values);
        added.from = &from, added.to = &to;
    }

    /// Fields that are neighbours on both sides are copied as one.
    void copy(const transfer& values, u32 width) {
        job* last = jobs.size() > current_.jobs.first ? jobs.end() - 1 : nullptr;
        const auto follows = [&](places next, places before) {
            return next.first == before.first + last->width && next.step == before.step && next.listed == before.listed;
        };
        if (last && last->what == action::copy && last->values.data == values.data &&
            last->values.count == values.count && follows(values.from, last->values.from) &&
            follows(values.to, last->values.to)) {
            last->width += width;
        } else {
            add_job(action::copy, values, width);
        }
    }

    void set(const transfer& values, u32 offset, u32 width, u64 value) {
        if (value) add_job(action::set, values.moved(0, offset), width, value);
    }

    /// Plans spans, of `each` items or else of as many as are stored, and notes their items for the pool.
    void spill(const transfer& spans, u32 each, const transfer& items, const type_entry* from, const type_entry& to,
               u32 constant_size = 0) {
        if (!items.count) return;
        spilled_.add({items, current_.source, from, &to, current_.name, constant_size, 0, jobs.size()});
        add_job(action::span, spans, each);
    }

    /// Makes the pools of the section whose parts have all been planned.
    void add_pools() {
        const section owner = sections[current_.section];
        list<u64> by_slot;
        for (u32 i = 0; i < spilled_.size(); ++i) {
            by_slot.add(u64{jobs[spilled_[i].span_job].values.to[0] % owner.stride} << 32 | i);
        }
        by_slot.sort();
        if (by_slot.size() && owner.depth == limits::pool_depth && !failed) {
            failed = refuse(reason::size, "the converted package's arrays would be nested too deeply");
        }
        for (u32 i = 0; i < by_slot.size() && !failed; ++i) {
            const part& items = spilled_[static_cast<u32>(by_slot[i])];
            const auto offset = static_cast<u32>(by_slot[i] >> 32);
            if (i == 0 || offset != by_slot[i - 1] >> 32) {
                sections.add(new_section(section_kind::pool, current_.section, offset, 0, items.to->size));
                sections.end()[-1].depth = owner.depth + 1;
            }
            jobs[items.span_job].pool = sections.size() - 1;
            jobs[items.span_job].value = append(items);
        }
        spilled_.clear();
    }

    void convert(const type_entry& from, const type_entry& to, const transfer& values) {
        if (!values.count || failed) return;
        if (schemas().is_stored_alike(from, to)) return copy(values, to.size);
        if (is_optional(from.kind)) return unwrap(from, to, values);
        if (to.kind == code::boxed) return spill(values, 1, values, &from, wanted(to.item));
        if (to.kind == code::optional) {
            convert(from, wanted(to.item), values);
            return set(values, wanted(to.item).size, 1, 1);
        }
        if (!schemas().can_convert(from, to)) return fail("the package has a type that cannot be read as this one");
        if (is_text(to.kind)) return add_job(action::text, values, from, to);
        if (is_pointer(to.kind)) return add_job(action::pointer, values, from, to);
        switch (to.kind) {
            case code::file: return add_job(action::file, values, from, to);
            case code::enumeration: return add_job(action::member, values, from, to);
            case code::subtype: return add_job(action::subtype, values, from, to);
            case code::structure: return convert_struct(from.id, to.id, values);
            case code::fixed_array: return convert_to_fixed(from, to, values);
            case code::map: return convert_map(from, to, values);
            case code::entry:
                convert(stored(from.key), wanted(to.key), values);
                return convert(stored(from.item), wanted(to.item),
                               values.moved(schemas().stored->value_offset(from), schema_.value_offset(to)));
            case code::bigint:
                if (from.kind != code::bigint) return convert(to, to, as_bigints(from, values));
                [[fallthrough]];
            case code::curve:
            case code::array:
                return spill(values, from.length, items_of(from, values), &stored(from.item), wanted(to.item));
            default: return add_job(action::number, values, from, to);
        }
    }

    void convert_struct(u32 old_id, u32 new_id, const transfer& values) {
        if (schema_.structs[new_id].tagged) set(values, 0, 2, new_id);
        const field_name outer = current_.name;
        const rows fields = schemas().fields(old_id, new_id);
        for (u32 i = fields.first; i < fields.end(); ++i) {
            const pairing pair = schemas().pairings[i];
            const field_entry& field = schema_.fields[pair.wanted];
            current_.name = {new_id, pair.wanted};
            if (pair.stored == none) {
                fill(wanted(field.type), &field, values.moved(0, field.offset));
            } else {
                const field_entry& old = schemas().stored->fields[pair.stored];
                convert(stored(old.type), wanted(field.type), values.moved(old.offset, field.offset));
            }
        }
        current_.name = outer;
    }

    /// The items of all these arrays, in order. Their `to` is not set.
    transfer items_of(const type_entry& array, const transfer& values) {
        const u32 stride = stored(array.item).size;
        const auto count_at = [&](u32 row) {
            return array.length ? array.length : span_count(values.data, values.from[row]);
        };
        const auto start_at = [&](u32 row) {
            return array.length ? values.from[row] : span_start(values.data, values.from[row]);
        };
        if (values.dense && !array.length) {
            u32 first = 0, end = values.count;
            while (first < end && !count_at(first)) ++first;
            while (first < end && !count_at(end - 1)) --end;
            if (first == end) return {};
            const u32 count = (start_at(end - 1) - start_at(first)) / stride + count_at(end - 1);
            return {values.data, {start_at(first), stride}, {}, count, true};
        }
        u32 total = 0;
        for (u32 row = 0; row < values.count; ++row) total += count_at(row);
        u32* const listed = allocate<u32>(total);
        for (u32 row = 0, done = 0; row < values.count; ++row) {
            for (u32 i = 0, count = count_at(row); i < count; ++i) listed[done++] = start_at(row) + i * stride;
        }
        return {values.data, {0, 1, listed}, {}, total};
    }

    void unwrap(const type_entry& from, const type_entry& to, const transfer& values) {
        const type_entry& item = stored(from.item);
        const u32 flag = from.kind == code::boxed ? 4 : item.size;  // The low byte of a count, or a bool.
        u32 present = 0;
        for (u32 row = 0; row < values.count; ++row) present += values.data[values.from[row] + flag];
        if (present < values.count && !is_optional(to.kind))
            return fail("a value is absent, and the field is not optional");
        transfer items = from.kind == code::boxed ? items_of(from, values) : values;
        items.to = values.to;
        if (present < values.count) {
            u32 *const origins = allocate<u32>(present), *const targets = allocate<u32>(values.count);
            for (u32 row = 0, kept = 0, absent = present; row < values.count; ++row) {
                const bool is_present = values.data[values.from[row] + flag] != 0;
                if (is_present) origins[kept] = values.from[row];
                targets[is_present ? kept++ : absent++] = values.to[row];
            }
            if (from.kind == code::optional) items = {values.data, {0, 1, origins}, {}, present};
            items.to = {0, 1, targets};
            if (to.kind == code::optional) {
                fill(to, nullptr, {nullptr, {}, {0, 1, targets + present}, values.count - present});
            }
        }
        convert(item, to, items);
    }

    void convert_to_fixed(const type_entry& from, const type_entry& to, const transfer& values) {
        const type_entry &old_item = stored(from.item), &new_item = wanted(to.item);
        for (u32 row = 0; row < values.count; ++row) {
            if ((from.length ? from.length : span_count(values.data, values.from[row])) != to.length) {
                return fail("an array has another length");
            }
        }
        const transfer items = from.length ? values : items_of(from, values);
        for (u32 i = 0; i < to.length; ++i) {
            transfer stripe = values.moved(i * old_item.size, i * new_item.size);
            if (!from.length) stripe.from = items.from.stripe(i, to.length), stripe.dense = false;
            convert(old_item, new_item, stripe);
        }
    }

    void convert_map(const type_entry& from, const type_entry& to, const transfer& maps) {
        transfer entries = items_of(from, maps);
        const type_entry &old_key = stored(stored(from.item).key), &new_key = wanted(wanted(to.item).key);
        const bool keeps_order = new_key.kind == code::enumeration
                                     ? schemas().is_stored_alike(old_key, new_key)
                                     : (old_key.kind == code::name) == (new_key.kind == code::name);
        if (!keeps_order && schemas().can_convert(old_key, new_key)) sort_entries(old_key, new_key, maps, entries);
        spill(maps, 0, entries, &stored(from.item), wanted(to.item));
    }

    void sort_entries(const type_entry& old_key, const type_entry& new_key, const transfer& maps, transfer& entries) {
        const u32 count = entries.count;
        list<u64> ranks(count, 0);
        if (is_text(new_key.kind)) {
            list<text_key> texts;
            for (u32 i = 0; i < count; ++i)
                texts.add({span_text(entries.data, entries.from[i]), i, collation_of(new_key.kind)});
            rank_texts(texts, ranks);
        } else {
            const enum_matching members = schemas().members(old_key.id, new_key.id);
            for (u32 i = 0; i < count; ++i) {
                ranks[i] = load_unsigned(entries.data + entries.from[i], old_key.size);
                if (!schemas().convert(members, ranks[i])) return fail(no_member);
                ranks[i] ^= sign_bit(schema_, new_key);
            }
        }
        list<u32> order, owners;
        list<u64> keys;
        for (u32 row = 0; row < maps.count; ++row) {
            for (u32 left = span_count(maps.data, maps.from[row]); left; --left) {
                keys.add(ranks[order.add(owners.add(row))]);
            }
        }
        sort_by_keys(order, keys);
        for (u32 i = 0; i < count; ++i) keys[i] = owners[order[i]];
        sort_by_keys(order, keys);
        u32* const listed = allocate<u32>(count);
        for (u32 i = 0; i < count; ++i) {
            if (i && keys[i] == keys[i - 1] && ranks[order[i]] == ranks[order[i - 1]]) {
                return fail("two keys of a map would become one");
            }
            listed[i] = entries.from[order[i]];
        }
        entries = {entries.data, {0, 1, listed}, {}, count};
    }

    /// The integers as a package would hold them if they were bigints: spans, then their bytes.
    transfer as_bigints(const type_entry& from, const transfer& values) {
        if (u64{values.count} * (8 + 9) > none) return refuse_size(), transfer{};
        u8* const data = allocate<u8>(u64{values.count} * (8 + 9));
        for (u32 row = 0, end = values.count * 8; row < values.count; ++row) {
            whole_number value;
            read_whole(values.data, values.from[row], from.kind, from.size, value);
            const u32 length = write_bigint(value, data + end);
            store_span(data, row * 8, end, length);
            end += length;
        }
        return {data, {0, 8}, values.to, values.count, true};
    }

    /// Plans the field's default, or with none the type's. Most are zero, and so need no job.
    void fill(const type_entry& type, const field_entry* field, const transfer& values) {
        if (failed) return;
        if (field && field->has_default) return fill_with(type, field->default_bytes, values);
        switch (type.kind) {
            case code::non_null_pointer:
                return fail("the package lacks it, and a pointer that is never null has no default");
            case code::json: return fill_with(type, "null", values);
            case code::quat: return set(values, 12, 4, std::bit_cast<u32>(1.0f));
            case code::subtype: return set(values, 0, 2, type.id);
            case code::enumeration: {
                const enum_entry& declared = schema_.enums[type.id];
                if (declared.is_flags || schema_.values[declared.values.first] == 0) return;
                return set(values, 0, type.size, schema_.members[declared.members.first].value);
            }
            case code::optional:
                if (!is_text(wanted(type.item).kind)) fill(wanted(type.item), nullptr, values);
                return;
            case code::fixed_array:
                for (u32 i = 0; i < type.length; ++i) {
                    fill(wanted(type.item), nullptr, values.moved(0, i * wanted(type.item).size));
                }
                return;
            case code::structure:
                if (schema_.structs[type.id].tagged) set(values, 0, 2, type.id);
                for (u32 id = type.id; id != none; id = schema_.structs[id].base) {
                    for (u32 i = schema_.structs[id].fields.first; i < schema_.structs[id].fields.end(); ++i) {
                        const field_entry& inner = schema_.fields[i];
                        fill(wanted(inner.type), &inner, values.moved(0, inner.offset));
                    }
                }
                return;
            default: return;
        }
    }

    void fill_with(const type_entry& type, std::string_view bytes, const transfer& values) {
        const auto size = static_cast<u32>(bytes.size());
        const transfer repeated{bytes_at(bytes.data()), {}, values.to, values.count};
        if (type.kind == code::optional) {
            fill_with(wanted(type.item), bytes, values);
            set(values, wanted(type.item).size, 1, 1);
        } else if (!size) {
            if (type.kind == code::fixed_array) fill(type, nullptr, values);
        } else if (is_text(type.kind)) {
            add_job(action::added_text, values, size, add_text(bytes));
        } else if (is_array_span(type.kind)) {
            spill(values, size / wanted(type.item).size, repeated, nullptr, wanted(type.item), size);
        } else {
            copy(repeated, size);
        }
    }

    const schema_tables& schema_;
    u64 size_ = 0;  ///< Of the sections so far.
    part current_{};
    list<part> spilled_;  ///< For the pools of the section at hand.
    list<void*> scratch_;
};

}  // namespace polyglot::detail::updates

#endif
