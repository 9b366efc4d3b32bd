// The packages that are repacked into one: where their objects go, and what their imports stand for.
#ifndef POLYGLOT_DETAIL_REPACK_INPUTS_HPP
#define POLYGLOT_DETAIL_REPACK_INPUTS_HPP

#include "exact_numbers.hpp"
#include "matching.hpp"

namespace polyglot::detail::updates {

/// A fixed number of things that a `list` cannot hold.
template <class T>
class owned_array {
public:
    explicit owned_array(u32 count) : items_(new T[count]) {}
    owned_array(const owned_array&) = delete;
    owned_array& operator=(const owned_array&) = delete;
    ~owned_array() { delete[] items_; }

    T& operator[](u32 position) const noexcept { return items_[position]; }

private:
    T* const items_;
};

/// An object of the result. One that is left out has `none` for both its struct and its section.
struct placement {
    u32 id = none, section = none, row = 0;
};

/// A checked package, in its own schema.
struct input {
    storage bytes;
    schema_tables foreign;
    image package;
    matching schemas;
    list<placement> firsts;    ///< For the first object of each objects section.
    list<placement> imported;  ///< For each import.
    list<u32> resources;       ///< The result's row for each resource.
    u32 text_start = 0;        ///< Where its text lies within the result's.

    failure read(const schema_tables& known, bool trusted) {
        foreign = {}, package = {};
        return read_image(bytes.data(), bytes.size(), known, trusted, foreign, package);
    }

    placement place_of(u32 object) const noexcept {
        const section& holder = *package.section_at(package.object_sections(), object);
        placement found = firsts[static_cast<u32>(&holder - package.sections.begin())];
        found.row += (object - holder.position) / holder.stride;
        return found;
    }
};

/// Spells what follows the prefix in the paths of one run.
class run_speller {
public:
    const std::string_view prefix;
    const u32 first, count, first_number;
    const section& objects;

    run_speller(const image& package, u32 run) noexcept
        : prefix(package.text_at(run)),
          first(package.target_of(run + path_layout::object)),
          count(package.u32_at(run + path_layout::run_count)),
          first_number(package.u32_at(run + path_layout::run_first_number)),
          objects(*package.section_at(package.object_sections(), first)),
          package_(package) {}

    /// The position of the key among the package's fields, for a run that follows one.
    u32 key() const noexcept { return package_.schema->indexes[package_.schema->structs[objects.id].key].fields[0]; }

    /// The text lasts until the next call.
    std::string_view rest(u32 row) noexcept {
        whole_number number{u64{first_number} + row};
        if (!first_number) {
            const field_entry& field = package_.schema->fields[key()];
            const type_entry& type = package_.schema->types[field.type];
            const u32 at = first + row * objects.stride + field.offset;
            if (type.kind == code::string) return package_.text_at(at);
            read_whole(package_.data, at, type.kind, type.size, number);
        }
        std::size_t start = sizeof digits_;
        do {
            digits_[--start] = static_cast<char>('0' + number.magnitude % 10);
        } while (number.magnitude /= 10);
        if (number.negative) digits_[--start] = '-';
        return {digits_ + start, sizeof digits_ - start};
    }

private:
    const image& package_;
    char digits_[21] = {};
};

/// Notes the object for each of the sorted paths that a package has; of equal paths, for the first.
inline void find_paths(const image& package, const list<text_key>& paths, list<u32>& objects) {
    const auto note = [&](rows some, std::size_t skipped, std::string_view rest, u32 object) {
        const u32 at = first_not_below(paths, some, rest, skipped);
        if (at < some.end() && paths[at].text.substr(skipped) == rest) objects[at] = object;
    };
    const rows all{0, paths.size()};
    for (u32 i = 0, at = package.paths.position; i < package.paths.count; ++i, at += path_layout::path_size) {
        note(all, 0, package.text_at(at), package.target_of(at + path_layout::object));
    }
    for (u32 i = 0; i < package.runs.count; ++i) {
        run_speller run(package, package.runs.position + i * path_layout::run_size);
        const u32 first = first_not_below(paths, all, run.prefix);
        const u32 end = bisect(first, all.end(), [&](u32 n) { return paths[n].text.starts_with(run.prefix); });
        for (u32 row = 0; first < end && row < run.count; ++row) {
            note({first, end - first}, run.prefix.size(), run.rest(row), run.first + row * run.objects.stride);
        }
    }
}

/// Looks up a package's imports in the others, once all their objects have been placed.
inline failure resolve_imports(input& self, const list<input*>& inputs) {
    const image& package = self.package;
    const auto import_at = [&](u32 row) { return package.imports.position + row * import_size; };
    const u32 count = package.imports.count;
    list<text_key> paths;
    for (u32 row = 0; row < count; ++row) paths.add({package.text_at(import_at(row)), row});
    paths.sort();
    self.imported = list<placement>(count, {});
    list<u8> found(count, 0);
    for (const input* other : inputs) {
        if (other == &self || !count) continue;
        list<u32> objects(count, 0);
        find_paths(other->package, paths, objects);
        for (u32 i = 0; i < count; ++i) {
            if (i && paths[i].equals(paths[i - 1].text)) objects[i] = objects[i - 1];
            if (!objects[i] || found[paths[i].row]) continue;
            found[paths[i].row] = true;
            self.imported[paths[i].row] = other->place_of(objects[i]);
        }
    }
    const schema_tables& schema = *self.schemas.wanted;
    for (u32 row = 0; row < count; ++row) {
        const std::string_view path = package.text_at(import_at(row)), holder = package.text_at(import_at(row) + 8);
        const u32 id = self.schemas.becomes[package.u32_at(import_at(row) + import_struct_id)];
        if (!found[row]) {
            return refuse(
                reason::dependency, "the package needs '",
                joined({path, "' from the package '", holder, "', and none of the dependencies given has it"}));
        }
        if (id == none) {
            self.imported[row] = {};
        } else if (!is_a(schema, self.imported[row].id, id)) {
            const std::string_view type = first_name(schema, schema.structs[id].names);
            return refuse(reason::dependency, "'", joined({path, "' of '", holder, "' is no longer a ", type}));
        }
    }
    return {};
}

}  // namespace polyglot::detail::updates

#endif
