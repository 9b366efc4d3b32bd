// Remembers which objects a traversal has met.
#ifndef POLYGLOT_DETAIL_IDENTITY_MAP_HPP
#define POLYGLOT_DETAIL_IDENTITY_MAP_HPP

#include "list.hpp"

namespace polyglot::detail {

/// Keyed by address and struct id, since an embedded struct may share its owner's address.
class identity_map {
public:
    /// The value kept for an object, null at first. The reference lasts until the next call.
    void*& at(const void* address, u32 id) {
        if (2 * used_ >= cells_.size()) grow();
        cell& found = seek(address, id);
        if (!found.address) found = {address, nullptr, id}, ++used_;
        return found.value;
    }

private:
    struct cell {
        const void* address;
        void* value;
        u32 id;
    };

    cell& seek(const void* address, u32 id) const noexcept {
        const u32 mask = cells_.size() - 1;
        u32 position =
            static_cast<u32>(u64{reinterpret_cast<std::uintptr_t>(address)} * 0x9E3779B97F4A7C15 >> 32) & mask;
        while (cells_[position].address && (cells_[position].address != address || cells_[position].id != id)) {
            position = (position + 1) & mask;
        }
        return cells_[position];
    }

    void grow() {
        list<cell> old(cells_.size() ? 2 * cells_.size() : 16, {});
        old.swap(cells_);
        for (const cell& one : old) {
            if (one.address) seek(one.address, one.id) = one;
        }
    }

    list<cell> cells_;
    u32 used_ = 0;
};

}  // namespace polyglot::detail

#endif
