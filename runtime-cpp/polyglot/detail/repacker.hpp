// Links packages and converts them to a reader's schema, in one step. See docs/updates-format.md.
#ifndef POLYGLOT_DETAIL_REPACKER_HPP
#define POLYGLOT_DETAIL_REPACKER_HPP

#include "index_builder.hpp"
#include "repack_plan.hpp"

namespace polyglot::detail::updates {

class repacker {
public:
    /// The inputs are distinct, with the dependencies first. `result` gets a sound package of the reader's schema.
    static failure repack(const list<input*>& inputs, const schema_tables& schema, storage& result) {
        repacker self(inputs, schema);
        self.place_objects();
        for (input* one : inputs) {
            if (!self.plan_.failed) self.plan_.failed = resolve_imports(*one, inputs);
        }
        if (!self.plan_.failed && !self.object_sections_) self.refuse_unknown_objects();
        if (!self.plan_.failed) self.plan();
        if (!self.plan_.failed) self.write(result);
        return std::move(self.plan_.failed);
    }

private:
    /// An element of the paths or the runs section.
    struct path_row {
        u32 text, size;  ///< Within the result's text.
        u32 section, row;
        u32 count = 0, first_number = 0;
    };

    /// An index or the table of paths, with what it covers and how large it is taken to be.
    struct index_outline {
        u32 id;
        rows covered;
        bool hashed, in_place;
        u32 buckets, count;
        stored_order order;
    };

    repacker(const list<input*>& inputs, const schema_tables& schema) noexcept
        : inputs_(inputs), schema_(schema), plan_(schema) {}

    void place_objects() {
        list<part> found;
        list<u64> by_struct;
        for (input* one : inputs_) {
            const image& package = one->package;
            one->schemas.start(*package.schema, schema_);
            one->firsts = list<placement>(package.object_sections().count, {});
            one->text_start = static_cast<u32>(plan_.text_size);
            plan_.text_size += package.text.size;
            plan_.reserve(package.text.size);
            for (u32 i = 0; i < one->firsts.size(); ++i) {
                const section& objects = package.sections[i];
                const u32 id = one->schemas.becomes[objects.id];
                if (id == none) continue;
                const transfer values{package.data, {objects.position, objects.stride}, {}, objects.count, true};
                const type_entry *from = &package.schema->types[objects.type],
                                 *to = &schema_.types[schema_.structs[id].type];
                by_struct.add(u64{id} << 32 | found.add({values, one, from, to, {}, 0, i}));
            }
        }
        by_struct.sort();
        for (const u64 packed : by_struct) {
            const part& next = found[static_cast<u32>(packed)];
            if (!plan_.sections.size() || plan_.sections.end()[-1].id != next.to->id) {
                plan_.sections.add(new_section(section_kind::objects, next.to->id, 0, 0, next.to->size));
            }
            next.source->firsts[next.section] = {next.to->id, plan_.sections.size() - 1, plan_.append(next)};
        }
        object_sections_ = plan_.sections.size();
    }

    /// Another project's package must not open as an empty one.
    void refuse_unknown_objects() {
        for (const input* one : inputs_) {
            if (!one->firsts.size()) continue;
            const schema_tables& stored = *one->package.schema;
            const std::string_view type = first_name(stored, stored.structs[one->package.sections[0].id].names);
            plan_.failed = refuse(reason::schema, "the package has another schema and cannot be converted: ",
                                  joined({type, ": the reader knows the type of none of its objects"}));
            return;
        }
    }

    void plan() {
        for (const part& objects : plan_.parts) add_paths(objects);
        add_resources();
        paths_section_ = plan_.sections.size();
        if (paths_.size())
            plan_.sections.add(new_section(section_kind::paths, 0, 0, paths_.size(), path_layout::path_size));
        if (runs_.size())
            plan_.sections.add(new_section(section_kind::runs, 0, 0, runs_.size(), path_layout::run_size));
        plan_.plan_parts();
        if (paths_.size()) outline(none, {paths_section_, 1});
        for (u32 id = 0; id < schema_.indexes.size(); ++id) {
            const u32 owner = schema_.indexes[id].owner, last_id = schema_.structs[owner].last_id;
            const u32 first = bisect(0, object_sections_, [&](u32 i) { return plan_.sections[i].id < owner; });
            const u32 end = bisect(first, object_sections_, [&](u32 i) { return plan_.sections[i].id <= last_id; });
            if (first < end) outline(id, {first, end - first});
        }
    }

    /// Whether a run that follows the package's key gives the same paths when it follows the reader's.
    bool key_stays(const part& objects, u32 old_key) const {
        if (!key_makes_paths(schema_, objects.to->id)) return false;
        const u32 key = schema_.indexes[schema_.structs[objects.to->id].key].fields[0];
        matching& schemas = objects.source->schemas;
        const rows fields = schemas.fields(objects.from->id, objects.to->id);
        for (u32 i = fields.first; i < fields.end(); ++i) {
            if (schemas.pairings[i].wanted == key && schemas.pairings[i].stored != old_key) return false;
        }
        return is_text(schemas.stored->types[schemas.stored->fields[old_key].type].kind) ==
               is_text(schema_.types[schema_.fields[key].type].kind);
    }

    void add_paths(const part& objects) {
        using namespace path_layout;
        const image& package = objects.source->package;
        const u32 start = objects.values.from.first, stride = objects.values.from.step;
        const auto first_in = [&](const section& paths) {
            const auto is_earlier = [&](u32 i) {
                return package.target_of(paths.position + i * paths.stride + object) < start;
            };
            return paths.position + bisect(0, paths.count, is_earlier) * paths.stride;
        };
        const u32 first_row = objects.values.to.first / objects.values.to.step;
        const auto row_of = [&](u32 span, u32 row) {
            const u32 text = objects.source->text_start + span_start(package.data, span) - package.text.position;
            return path_row{text, span_count(package.data, span), objects.section, first_row + row};
        };
        u32 path = first_in(package.paths), run = first_in(package.runs), key_is_kept = none;
        for (u32 row = 0; row < objects.values.count && !plan_.failed;) {
            if (path < package.paths.position + package.paths.size &&
                package.target_of(path + object) == start + row * stride) {
                paths_.add(row_of(path, row++));
                path += path_size;
                continue;
            }
            run_speller speller(package, run);
            path_row next = row_of(run, row);
            if (!speller.first_number && key_is_kept == none) key_is_kept = key_stays(objects, speller.key());
            if (speller.first_number || key_is_kept) {
                next.count = speller.count, next.first_number = speller.first_number;
                runs_.add(next);
            } else if (u64{speller.count} * speller.prefix.size() > limits::package_size) {
                plan_.refuse_size();
            } else if (plan_.reserve(u64{speller.count} * path_size)) {
                for (u32 i = 0; i < speller.count && !plan_.failed; ++i, ++next.row) {
                    const std::string_view rest = speller.rest(i);
                    next.text = plan_.add_text(speller.prefix, rest);
                    next.size = static_cast<u32>(speller.prefix.size() + rest.size());
                    paths_.add(next);
                }
            }
            row += speller.count, run += run_size;
        }
    }

    /// Of the resources with one path, the first is kept.
    void add_resources() {
        list<text_key> paths;
        list<std::string_view> contents;
        for (const input* one : inputs_) {
            for (u32 i = 0, at = one->package.resources.position; i < one->package.resources.count; ++i, at += 16) {
                paths.add({one->package.text_at(at), contents.add(one->package.text_at(at + 8))});
            }
        }
        if (!paths.size()) return;
        list<u64> ranks(paths.size(), 0);
        rank_texts(paths, ranks);
        list<u32> kept(paths.size(), none), first_use(paths.size(), none);
        plan_.sections.add(new_section(section_kind::resources, 0, 0, 0, 16));
        u32 number = 0, row = 0;
        for (input* one : inputs_) {
            const section& resources = one->package.resources;
            u32 *const listed = plan_.allocate<u32>(resources.count), count = 0;
            for (u32 i = 0, at = resources.position; i < resources.count; ++i, ++number, at += 16) {
                const auto rank = static_cast<u32>(ranks[number]);
                if (kept[rank] == none) {
                    kept[rank] = row++, first_use[rank] = number, listed[count++] = at;
                } else if (contents[number] != contents[first_use[rank]]) {
                    conflict_ = joined({"there are two different resources '", one->package.text_at(at), "'"});
                }
                one->resources.add(kept[rank]);
            }
            const type_entry* type = &schema_.types[schema_tables::resource_type];
            const bool all = count == resources.count;
            const places from = all ? places{resources.position, 16} : places{0, 1, listed};
            if (count) plan_.append({{one->package.data, from, {}, count, all}, one, type, type});
        }
    }

    /// An index's size depends on converted values, but is needed before they are written. It is mostly as stored.
    void outline(u32 id, rows covered) {
        const input& last = *inputs_.end()[-1];
        const index_table* stored = id == none ? &last.package.path_table : nullptr;
        const list<index_entry>& old = last.package.schema->indexes;
        stored_order order;
        if (id != none) {
            const u32 owner = schema_.indexes[id].owner, old_owner = last.schemas.stored_structs[owner];
            const u32 earlier = id - bisect(0, id, [&](u32 i) { return schema_.indexes[i].owner < owner; });
            const u32 same = earlier + bisect(0, old.size(), [&](u32 i) { return old[i].owner < old_owner; });
            if (same < old.size()) stored = &last.package.indexes[same], order = order_of(last.package, same);
        }
        const bool hashed = id == none || schema_.indexes[id].hashed;
        // A guess is left out if it would claim more memory than the index can need.
        u64 objects = 0;
        for (u32 i = covered.first; i < covered.end(); ++i) objects += plan_.sections[i].count;
        const bool fits = stored && !stored->stride && stored->count <= 2 * objects + 16;
        indexes_.add({id, covered, hashed, !fits, fits ? stored->buckets : 0, fits ? stored->count : 0, order});
    }

    /// Empty unless the index is sorted, has a section, and holds all the objects of one section.
    static stored_order order_of(const image& package, u32 id) noexcept {
        const index_table& table = package.indexes[id];
        const rows family = package.family(package.schema->indexes[id].owner);
        if (package.schema->indexes[id].hashed || table.stride || family.count != 1) return {};
        const section& objects = package.sections[family.first];
        if (table.count != objects.count) return {};
        return {package.data, static_cast<u32>(table.entries - package.data), &objects};
    }

    /// Lays out the file by the indexes' outlines, and writes all else. Null if that fails.
    u8* write_content(storage& result) {
        while (plan_.sections.size() && plan_.sections.end()[-1].kind >= section_kind::sorted) plan_.sections.pop();
        for (const section_kind kind : {section_kind::sorted, section_kind::hash_slots, section_kind::hash_tags}) {
            for (const index_outline& one : indexes_) {
                if (one.in_place || one.hashed == (kind == section_kind::sorted)) continue;
                const u32 stride = kind == section_kind::hash_tags ? 1 : 4;
                plan_.sections.add(new_section(kind, one.id + one.hashed, one.buckets, one.count, stride));
            }
        }
        if (plan_.text_size)
            plan_.sections.add(new_section(section_kind::text, 0, 0, static_cast<u32>(plan_.text_size), 1));
        result = {};
        const u32 size = arrange(schema_.encoded, plan_.sections);
        u8* const data = size ? start_file(schema_.encoded, plan_.sections, size, result) : nullptr;
        if (!data) return plan_.refuse_size(), nullptr;
        if (!plan_.sections.size()) return data;
        write_text_and_paths(data);
        const job_runner runner(data, plan_.sections, object_sections_);
        for (const part& one : plan_.parts) {
            const u64 blocks = one.jobs.count > 1 ? u64{one.values.count} * one.values.to.step / block_size + 1 : 1;
            const u64 rounds = blocks < one.values.count ? blocks : one.values.count;
            for (u64 round = 0; round < rounds; ++round) {
                for (u32 i = one.jobs.first; i < one.jobs.end(); ++i) {
                    job& task = plan_.jobs[i];
                    const auto row_at = [&](u64 n) { return static_cast<u32>(task.values.count * n / rounds); };
                    if (const char* fault = runner.run(task, row_at(round), row_at(round + 1))) {
                        return plan_.refuse_field(task.name, fault), nullptr;
                    }
                }
            }
        }
        return data;
    }

    void write_text_and_paths(u8* data) const noexcept {
        const u32 text = plan_.sections.end()[-1].position;
        for (const input* one : inputs_) {
            std::memcpy(data + text + one->text_start, one->package.data + one->package.text.position,
                        one->package.text.size);
        }
        std::memcpy(data + text + (plan_.text_size - plan_.added_text.size()), plan_.added_text.data(),
                    plan_.added_text.size());
        const section* next = &plan_.sections[paths_section_];
        for (const list<path_row>* elements : {&paths_, &runs_}) {
            if (!elements->size()) continue;
            u32 at = next->position;
            for (const path_row& one : *elements) {
                const section& objects = plan_.sections[one.section];
                store_span(data, at, text + one.text, one.size);
                store_pointer(data, at + path_layout::object, objects.position + one.row * objects.stride);
                if (one.count) store(data + at + path_layout::run_count, u64{one.first_number} << 32 | one.count);
                at += next->stride;
            }
            ++next;
        }
    }

    void write(storage& result) {
        u8* data = write_content(result);
        if (!data) return;
        const owned_array<index_builder> built(indexes_.size());
        bool as_outlined = true;
        for (u32 i = 0; i < indexes_.size() && conflict_.empty(); ++i) {
            index_outline& one = indexes_[i];
            index_builder& index = built[i];
            index.build(data, schema_, one.id, &plan_.sections[one.covered.first], one.covered.count, one.order);
            if (index.repeated) note_repeat(one.id, data, index.repeated);
            as_outlined &= one.in_place == index.in_place &&
                           (one.in_place || (one.buckets == index.buckets && one.count == index.count()));
            one.in_place = index.in_place, one.buckets = index.buckets, one.count = index.count();
        }
        if (!conflict_.empty()) {
            plan_.failed =
                inputs_.size() > 1
                    ? refuse(reason::dependency, "the packages cannot be linked: ", conflict_)
                    : refuse(reason::schema, "the package has another schema and cannot be converted: ", conflict_);
            return;
        }
        if (!as_outlined && !(data = write_content(result))) return;
        for (const section& one : plan_.sections) {
            if (one.kind < section_kind::sorted || one.kind == section_kind::text) continue;
            // The table of paths comes first, and its id wraps to 0.
            const u32 i = bisect(0, indexes_.size(), [&](u32 n) { return indexes_[n].id + 1 < index_of(one) + 1; });
            built[i].write(data, one, plan_.sections[indexes_[i].covered.first].position);
        }
        store(data + header::checksum, checksum_of(data, result.size()));
    }

    void note_repeat(u32 id, const u8* data, u32 element) {
        if (id == none) {
            conflict_ = joined({"two objects have the path '", span_text(data, element), "'"});
            return;
        }
        const index_entry& index = schema_.indexes[id];
        conflict_ = first_name(schema_, schema_.structs[index.owner].names);
        for (u32 i = 0; i < index.field_count; ++i) {
            conflict_.append(i ? ", " : ".").append(first_name(schema_, schema_.fields[index.fields[i]].names));
        }
        conflict_.append(": two objects have the same value, which must be unique");
    }

    const list<input*>& inputs_;
    const schema_tables& schema_;
    repack_plan plan_;
    u32 object_sections_ = 0, paths_section_ = 0;
    list<path_row> paths_, runs_;
    list<index_outline> indexes_;
    std::string conflict_;  ///< Told only once every value has been converted.
};

}  // namespace polyglot::detail::updates

#endif
