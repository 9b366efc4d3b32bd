// The loops that write a repacked package, each for one slot of many elements.
#ifndef POLYGLOT_DETAIL_REPACK_JOBS_HPP
#define POLYGLOT_DETAIL_REPACK_JOBS_HPP

#include "repack_inputs.hpp"

namespace polyglot::detail::updates {

/// Where one value of each row lies: evenly spaced or, where rows were picked or sorted, listed.
struct places {
    u32 first = 0, step = 0;
    const u32* listed = nullptr;

    POLYGLOT_INLINE u32 operator[](u32 row) const noexcept {
        return first + (listed ? listed[row * step] : row * step);
    }

    places operator+(u32 offset) const noexcept { return {first + offset, step, listed}; }

    /// Rows `start`, `start + period` and so on.
    places stripe(u32 start, u32 period) const noexcept {
        return {first + (listed ? 0 : start * step), step * period, listed ? listed + start * step : nullptr};
    }
};

/// The field that a message names: ids in the reader's schema.
struct field_name {
    u32 owner = none, field = none;
};

/// Some values, and where they go. `to` counts from the start of a section of the result.
struct transfer {
    const u8* data = nullptr;
    places from, to;
    u32 count = 0;
    /// Whether `from` is one slot of neighbouring elements, so that the items of its arrays are neighbours too.
    bool dense = false;

    transfer moved(u32 from_offset, u32 to_offset) const noexcept {
        return {data, from + from_offset, to + to_offset, count, dense};
    }
};

enum class action : u8 {
    copy,        ///< `width` bytes.
    set,         ///< `value`, in `width` bytes.
    text,        ///< Of the input's text.
    added_text,  ///< `width` bytes, at `value` within the result's text.
    span,        ///< Into the section `pool`, from its row `value` on: `width` items each, or if 0, as many as stored.
    pointer,
    file,
    number,
    member,
    subtype,
};

struct job {
    action what;
    transfer values;
    u32 section;
    input* source;
    field_name name;
    const type_entry *from = nullptr, *to = nullptr;
    u32 width = 0, pool = 0;
    u64 value = 0;
    u32 items_done = 0;
};

inline constexpr const char* no_member = "a value has no member here, and there is no fallback";

/// Does jobs in a file that has been laid out. Each loop works on copies, which the bytes that it writes cannot alias.
class job_runner {
public:
    job_runner(u8* data, const list<section>& sections, u32 resources) noexcept
        : data_(data), sections_(sections), resources_(resources), text_(sections.end()[-1].position) {}

    /// Does a job's rows from `first` up to `end`, after those before them. Returns the fault, or null.
    const char* run(job& task, u32 first, u32 end) const {
        if (first == end) return nullptr;
        const transfer all = task.values;
        const transfer some{all.data, all.from.stripe(first, 1),
                            all.to.stripe(first, 1) + sections_[task.section].position, end - first};
        if (first == 0) task.items_done = 0;
        switch (task.what) {
            case action::copy: copy(some, task.width); break;
            case action::set: set(some, task.width, task.value); break;
            case action::text: texts(some, text_ + task.source->text_start - task.source->package.text.position); break;
            case action::added_text: added_texts(some, text_ + static_cast<u32>(task.value), task.width); break;
            case action::span: spans(some, task); break;
            case action::file: files(some, *task.source); break;
            case action::pointer: return pointers(some, *task.source, *task.from, *task.to);
            case action::number: return numbers(some, *task.from, *task.to) ? nullptr : "a number does not fit exactly";
            case action::member: return members(some, task) ? nullptr : no_member;
            case action::subtype: return subtypes(some, task) ? nullptr : "it names a type that does not fit here";
        }
        return nullptr;
    }

private:
    /// Two moves that may overlap cover any width up to twice their own.
    template <std::size_t Size>
    void copy_short(transfer some, u32 width) const noexcept {
        u8* const data = data_;
        for (u32 row = 0; row < some.count; ++row) {
            const u8* from = some.data + some.from[row];
            u8* to = data + some.to[row];
            std::memcpy(to, from, Size);
            if constexpr (Size > 1) std::memcpy(to + width - Size, from + width - Size, Size);
        }
    }

    void copy_up_to_16(transfer some, u32 width) const noexcept {
        if (width == 1) return copy_short<1>(some, width);
        if (width < 4) return copy_short<2>(some, width);
        if (width < 8) return copy_short<4>(some, width);
        copy_short<8>(some, width);
    }

    void copy(transfer some, u32 width) const noexcept {
        if (!some.from.listed && !some.to.listed && some.from.step == width && some.to.step == width) {
            std::memcpy(data_ + some.to.first, some.data + some.from.first, some.count * width);
            return;
        }
        if (width <= 16) return copy_up_to_16(some, width);
        for (u32 row = 0; row < some.count; ++row) std::memcpy(data_ + some.to[row], some.data + some.from[row], width);
    }

    void set(transfer some, u32 width, u64 value) const noexcept {
        u8 bytes[8];
        store(bytes, value);
        copy_up_to_16({bytes, {}, some.to, some.count}, width);
    }

    void texts(transfer some, u32 distance) const noexcept {
        u8* const data = data_;
        for (u32 row = 0; row < some.count; ++row) {
            const u32 at = some.from[row];
            store_span(data, some.to[row], span_start(some.data, at) + distance, span_count(some.data, at));
        }
    }

    void added_texts(transfer some, u32 start, u32 size) const noexcept {
        for (u32 row = 0; row < some.count; ++row) store_span(data_, some.to[row], start, size);
    }

    void spans(transfer some, job& task) const noexcept {
        u8* const data = data_;
        const u32 stride = sections_[task.pool].stride, each = task.width;
        const u32 start = sections_[task.pool].position + static_cast<u32>(task.value) * stride;
        u32 done = task.items_done;
        for (u32 row = 0; row < some.count; ++row) {
            const u32 count = each ? each : span_count(some.data, some.from[row]);
            store_span(data, some.to[row], start + done * stride, count);
            done += count;
        }
        task.items_done = done;
    }

    void files(transfer some, const input& source) const noexcept {
        for (u32 row = 0; row < some.count; ++row) {
            if (!source.package.u32_at(some.from[row])) continue;
            const u32 resource = (source.package.target_of(some.from[row]) - source.package.resources.position) / 16;
            store_pointer(data_, some.to[row], sections_[resources_].position + source.resources[resource] * 16);
        }
    }

    const char* pointers(transfer some, const input& source, const type_entry& from,
                         const type_entry& to) const noexcept {
        u8* const data = data_;
        const image& package = source.package;
        const rows family = package.family(from.id);
        const u32 required = to.kind == code::non_null_pointer;
        // The section of the last target, and where its objects go. Most pointers aim at the same one.
        u32 start = 0, size = 0, shift = 0, scale = 0, new_start = 0, nulls = 0;
        for (u32 row = 0; row < some.count; ++row) {
            const u32 offset = load<u32>(some.data + some.from[row]), filled = mask_of(offset);
            const u32 target = some.from[row] + 1 + offset, at = some.to[row];
            nulls |= ~filled;
            if (((target - start) & filled) >= size) {
                if (!offset) continue;
                const section* holder = package.section_at(family, target);
                const placement place = holder ? source.firsts[static_cast<u32>(holder - package.sections.begin())]
                                               : source.imported[(target - package.imports.position) / import_size];
                if (!is_a(*source.schemas.wanted, place.id, to.id))
                    return "it points at an object that does not fit here";
                start = holder ? holder->position : target, size = holder ? holder->size : 1;
                const u32 stride = holder ? holder->stride : 1, new_stride = sections_[place.section].stride;
                // Dividing by the old stride and multiplying by the new one is a shift and one product.
                shift = static_cast<u32>(std::countr_zero(stride)), scale = inverse_of(stride >> shift) * new_stride;
                new_start = sections_[place.section].position + place.row * new_stride;
            }
            store(data + at, (new_start + ((target - start) >> shift) * scale - at - 1) & filled);
        }
        return nulls & required ? "a pointer is null, which the field does not allow" : nullptr;
    }

    bool integers(transfer some, type_entry from, type_entry to) const noexcept {
        u8* const data = data_;
        const u64 sign = is_signed(from.kind) ? u64{1} << (8 * from.size - 1) : 0;
        // A value fits if, once the bias is added, it has no bits but those of `room`.
        const u64 all = ~u64{0} >> (64 - 8 * to.size), bias = sign && is_signed(to.kind) ? all / 2 + 1 : 0;
        const u64 room = bias ? all : is_signed(to.kind) ? all / 2 : sign ? all & ~u64{0} >> 1 : all;
        u64 seen = 0;
        for (u32 row = 0; row < some.count; ++row) {
            const u64 value = (load_unsigned(some.data + some.from[row], from.size) ^ sign) - sign;
            seen |= value + bias;
            store_unsigned(data + some.to[row], to.size, value);
        }
        return !(seen & ~room);
    }

    bool numbers(transfer some, type_entry from, type_entry to) const noexcept {
        if (is_integer(from.kind) && is_integer(to.kind)) return integers(some, from, to);
        u8* const data = data_;
        for (u32 row = 0; row < some.count; ++row) {
            whole_number value;
            const bool fits =
                is_float(from.kind) && is_float(to.kind)
                    ? write_float(float_at(some.data + some.from[row], from.size), to.size, data + some.to[row])
                    : read_whole(some.data, some.from[row], from.kind, from.size, value) &&
                          write_whole(value, to.kind, to.size, data + some.to[row]);
            if (!fits) return false;
        }
        return true;
    }

    bool members(transfer some, const job& task) const {
        const enum_matching known = task.source->schemas.members(task.from->id, task.to->id);
        // Most enums have few and small values, so each is worked out once.
        u64 results[64] = {}, seen = 0;
        for (u32 row = 0; row < some.count; ++row) {
            const u64 stored = load_unsigned(some.data + some.from[row], task.from->size);
            u64& result = results[stored < 63 ? stored : 63];
            if (stored >= 63 || !(seen >> stored & 1)) {
                if (!task.source->schemas.convert(known, result = stored)) return false;
                if (stored < 63) seen |= u64{1} << stored;
            }
            store_unsigned(data_ + some.to[row], task.to->size, result);
        }
        return true;
    }

    bool subtypes(transfer some, const job& task) const noexcept {
        const matching& schemas = task.source->schemas;
        for (u32 row = 0; row < some.count; ++row) {
            const u32 id = schemas.becomes[load<u16>(some.data + some.from[row])];
            if (!is_a(*schemas.wanted, id, task.to->id)) return false;
            store(data_ + some.to[row], static_cast<u16>(id));
        }
        return true;
    }

    u8* const data_;
    const list<section>& sections_;
    const u32 resources_;  ///< The number of that section.
    const u32 text_;       ///< Its position: the text section is the last.
};

}  // namespace polyglot::detail::updates

#endif
