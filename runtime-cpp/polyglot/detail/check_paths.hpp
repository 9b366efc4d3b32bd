// Checks that every object has exactly one path.
#ifndef POLYGLOT_DETAIL_CHECK_PATHS_HPP
#define POLYGLOT_DETAIL_CHECK_PATHS_HPP

#include "image.hpp"

namespace polyglot::detail {

/// Whether a run may derive paths from the key of this struct.
inline bool key_makes_paths(const schema_tables& schema, u32 struct_id) noexcept {
    const u32 key = schema.structs[struct_id].key;
    if (key == none || schema.indexes[key].field_count != 1) return false;
    const code kind = schema.types[schema.fields[schema.indexes[key].fields[0]].type].kind;
    return kind == code::string || is_integer(kind);
}

/// Steps through the objects, taking the next listed path or the next run for each. Returns the fault, or null.
inline const char* check_paths(const image& package) noexcept {
    using namespace path_layout;
    u32 path = package.paths.position, run = package.runs.position;
    const u32 paths_end = path + package.paths.size, runs_end = run + package.runs.size;
    for (u32 i = 0; i < package.object_sections().count; ++i) {
        const section& objects = package.sections[i];
        const u32 end = objects.position + objects.size, stride = objects.stride;
        for (u32 at = objects.position; at < end;) {
            if (path < paths_end && package.target_of(path + object) == at) {
                path += path_size, at += stride;
                continue;
            }
            if (run == runs_end || package.target_of(run + object) != at) return "an object has no path";
            const u64 count = package.u32_at(run + run_count), number = package.u32_at(run + run_first_number);
            if (count == 0 || count * stride > end - at) return "a run of paths leaves its section";
            if (number ? number + count > u64{1} << 32 : !key_makes_paths(*package.schema, objects.id)) {
                return "a run cannot derive its paths";
            }
            if (package.u32_at(run + 4) > limits::run_prefix) return "a run has too long a prefix";
            run += run_size, at += static_cast<u32>(count) * stride;
        }
    }
    return path == paths_end && run == runs_end ? nullptr : "a path has no object of its own";
}

}  // namespace polyglot::detail

#endif
