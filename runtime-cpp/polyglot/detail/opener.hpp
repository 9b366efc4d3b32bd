// From sources to a package that views can read in place: patched, linked and converted as needed.
#ifndef POLYGLOT_DETAIL_OPENER_HPP
#define POLYGLOT_DETAIL_OPENER_HPP

#include "byte_order.hpp"
#include "patcher.hpp"
#include "repacker.hpp"

namespace polyglot::detail::updates {

inline failure open_input(source&& from, const schema_tables& known, bool trusted, input& opened) {
    trusted |= from.is_checked();
    if (failure failed = std::move(from).take(opened.bytes)) return failed;
    return opened.read(known, trusted);
}

inline failure apply_patch(const image& base, source&& from, storage& result) {
    storage patch;
    if (failure failed = std::move(from).take(patch)) return failed;
    return patcher::apply(base, patch, result);
}

/// Makes `main` one package of the reader's schema, if it is not that already.
inline failure link_and_convert(input& main, source_list& dependencies, const schema_tables& known, bool trusted) {
    const owned_array<input> linked(dependencies.size());
    list<input*> distinct;
    const auto add = [&](input& next) {
        for (const input* earlier : distinct) {
            if (std::memcmp(earlier->package.data, next.package.data, header::checked_from) == 0) return;
        }
        distinct.add(&next);
    };
    for (u32 i = 0; i < dependencies.size(); ++i) {
        if (failure failed = open_input(std::move(dependencies[i]), known, trusted, linked[i])) return failed;
        add(linked[i]);
    }
    add(main);
    if (distinct.size() == 1 && main.package.schema == &known && !main.package.imports.count) return {};
    storage repacked;
    if (failure failed = repacker::repack(distinct, known, repacked)) return failed;
    main.bytes = std::move(repacked);
    return main.read(known, true);
}

/// `bytes` gets what `package` lies in, and `checksum` that of the package as stored, patches applied.
/// It is a template so that a program can compile it, and all that it calls, once: see `extern template`.
template <class = void>
failure load_image(source&& from, open_options& options, const schema_tables& known, bool trusted, storage& bytes,
                   image& package, u64& checksum) {
    input main;
    failure failed = open_input(std::move(from), known, trusted, main);
    for (u32 i = 0; !failed && i < options.patches.size(); ++i) {
        if (!(failed = apply_patch(main.package, std::move(options.patches[i]), main.bytes)))
            failed = main.read(known, true);
    }
    if (failed) return failed;
    checksum = load<u64>(main.package.data + header::checksum);
    if ((failed = link_and_convert(main, options.dependencies, known, trusted))) return failed;
    if constexpr (!little_endian) {
        storage swapped = storage::copy_of(main.bytes.data(), main.bytes.size());
        swap_sections(main.package, const_cast<u8*>(swapped.data()));
        main.bytes = std::move(swapped);
        failed = main.read(known, true);
    }
    bytes = std::move(main.bytes);
    package = std::move(main.package);
    return failed;
}

}  // namespace polyglot::detail::updates

#endif
