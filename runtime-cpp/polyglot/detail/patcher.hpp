// Applies a patch. See docs/updates-format.md.
#ifndef POLYGLOT_DETAIL_PATCHER_HPP
#define POLYGLOT_DETAIL_PATCHER_HPP

#include "index_builder.hpp"

namespace polyglot::detail::updates {

class patcher : varint_reader {
public:
    /// `result` gets the bytes of a checked package. The base must have been checked.
    static failure apply(const image& base, const storage& patch, storage& result) {
        patcher self(base, patch);
        if (self.read_header() && self.read_steps() && self.lay_out() && self.fill() && self.fix() && self.finish()) {
            result = std::move(self.bytes_);
            return {};
        }
        return refuse(reason::patch, "the patch cannot be applied: ", self.fault_);
    }

private:
    static constexpr u32 base_checksum = 24, result_checksum = 32;
    enum step_kind : u32 { whole, in_pieces, built };

    struct piece {
        u32 section, row, count;
        u32 start;        ///< In the base, or 0 for new elements.
        const char* own;  ///< The new elements.
    };

    /// Bytes of the base that were copied, and how far.
    struct move {
        u32 start, size, distance;

        bool operator<(const move& other) const noexcept { return start < other.start; }
    };

    patcher(const image& base, const storage& patch) noexcept
        : varint_reader({object_at<char>(patch.data()), patch.size()}),
          base_(base),
          patch_(patch.data()),
          limit_(4 * (u64{base.size} + patch.size()) + 65536) {}

    bool read_header() {
        const std::size_t size = rest_.size();
        if (!need(size >= header::size && rest_.starts_with("\x89PGLP\r\n\x1a"), "it is not a Polyglot patch") ||
            !need(load<u32>(patch_ + header::version) == format_version, "it has an unknown format version") ||
            !need(load<u32>(patch_ + header::file_size) == size, "it is cut short, or has bytes added") ||
            !need(load<u64>(patch_ + header::checksum) == checksum_of(patch_, size), "its checksum is wrong")) {
            return false;
        }
        rest_.remove_prefix(header::size);
        const u64 wanted = load<u64>(patch_ + base_checksum), found = load<u64>(base_.data + header::checksum);
        char text[96];
        std::snprintf(text, sizeof text, "it was made for the package %016llx, and this one is %016llx",
                      static_cast<unsigned long long>(wanted), static_cast<unsigned long long>(found));
        message_ = text;
        return need(wanted == found, message_.c_str());
    }

    u32 word() noexcept {
        const u64 value = number();
        return need(value <= none, "a number is out of range") ? static_cast<u32>(value) : 0;
    }

    bool read_steps() {
        schema_ = blob();
        if (schema_.empty()) schema_ = base_.schema->encoded;
        list<u8> taken(base_.sections.size(), 0);
        for (u32 left = count(); left && !fault_; --left) {
            const u32 kind = below(3);
            if (kind == whole) {
                const u32 first = below(taken.size() + 1), end = first + below(taken.size() - first + 1);
                for (u32 i = first; i < end && need(!taken[i]++, "it takes a section twice"); ++i) {
                    const section& one = base_.sections[i];
                    if (one.count) pieces_.add({sections_.size(), 0, one.count, one.position, nullptr});
                    sections_.add(one);
                    built_.add(false);
                }
                continue;
            }
            const section one{static_cast<section_kind>(word()), word(), word(), word(), 0, 0, word()};
            need(one.stride > 0, "an element has no size");
            if (kind == in_pieces) read_pieces(one);
            need(kind == in_pieces || (one.kind >= section_kind::sorted && one.kind <= section_kind::hash_tags),
                 "it builds a section that is no index");
            sections_.add(one);
            built_.add(kind == built);
        }
        return !fault_;
    }

    void read_pieces(const section& one) {
        const u64 number_of_source = number();
        const section& source =
            number_of_source < base_.sections.size() ? base_.sections[static_cast<u32>(number_of_source)] : no_section;
        u32 row = 0;
        for (u32 left = count(); left; --left) {
            const u64 head = number(), size = head / 2;
            if (!need(size > 0 && size <= one.count - row, "a piece does not fit its section")) return;
            piece next{sections_.size(), row, static_cast<u32>(size), 0, rest_.data()};
            if (head % 2) {
                const u64 first = number();
                if (!need(source.stride == one.stride && first <= source.count && size <= source.count - first,
                          "a piece does not fit its source")) {
                    return;
                }
                next.start = source.position + static_cast<u32>(first) * one.stride;
            } else {
                if (!need(size * one.stride <= rest_.size(), "it ends early")) return;
                rest_.remove_prefix(next.count * one.stride);
            }
            row += next.count;
            pieces_.add(next);
        }
        need(row == one.count, "a section's pieces do not fill it");
    }

    bool lay_out() {
        const u32 size = arrange(schema_, sections_, limit_ < limits::package_size ? limit_ : limits::package_size);
        if (!need(size > 0, "its result is too large")) return false;
        data_ = start_file(schema_, sections_, size, bytes_);
        if (!need(data_ != nullptr, "there is not enough memory for its result")) return false;
        const failure failed = read_image(data_, size, *base_.schema, true, foreign_, result_);
        if (failed) message_ = failed->message;
        return need(!failed, message_.c_str());
    }

    u32 position_of(const piece& one) const noexcept {
        return sections_[one.section].position + one.row * sections_[one.section].stride;
    }

    /// Neighbours that moved alike become one, so a small change leaves few to search.
    bool find_moves() {
        list<move> found;
        for (const piece& one : pieces_) {
            if (one.start)
                found.add({one.start, one.count * sections_[one.section].stride, position_of(one) - one.start});
        }
        found.sort();
        moves_.add({0, 0, 0});
        for (const move& next : found) {
            move& last = moves_[moves_.size() - 1];
            if (!need(next.start >= last.start + last.size, "it copies a byte twice")) return false;
            any_moved_ |= next.distance != 0;
            if (next.start == last.start + last.size && next.distance == last.distance) {
                last.size += next.size;
            } else {
                moves_.add(next);
            }
        }
        return true;
    }

    /// Twice the offset of each pointer, file and span in an element, plus 1 unless it is a span.
    void find_references(const section& one, list<u32>& references) const {
        references.clear();
        if (one.kind == section_kind::sorted || one.kind == section_kind::hash_slots) references.add(1);
        if (one.kind == section_kind::paths || one.kind == section_kind::runs)
            references.add(2 * path_layout::object + 1);
        list<slot> slots;
        if (one.type != none) add_slots(*result_.schema, one.type, 0, slots);
        for (const slot& place : slots) {
            const code kind = result_.schema->types[place.type].kind;
            if (is_pointer(kind) || kind == code::file) references.add(2 * place.offset + 1);
            if (is_text(kind) || is_array_span(kind)) references.add(2 * place.offset);
        }
    }

    bool fill() {
        if (!find_moves()) return false;
        list<u32> references;
        u32 described = none;
        for (const piece& one : pieces_) {
            const u32 stride = sections_[one.section].stride, first = position_of(one), size = one.count * stride;
            if (one.start && any_moved_ && described != one.section) {
                find_references(result_.sections[described = one.section], references);
            }
            if (!one.start || !references.size()) {
                std::memcpy(data_ + first, one.start ? base_.data + one.start : bytes_at(one.own), size);
                continue;
            }
            for (u32 done = 0, step = (block_size / stride + 1) * stride; done < size; done += step) {
                const u32 length = size - done < step ? size - done : step;
                std::memcpy(data_ + first + done, base_.data + one.start + done, length);
                for (const u32 reference : references) {
                    const u32 start = first + done;
                    reaim(start + reference / 2, start + length, stride, first - one.start, reference % 2);
                }
            }
        }
        return true;
    }

    /// `moved` is how far these elements moved, and `bias` is 1 for a pointer.
    void reaim(u32 at, u32 end, u32 stride, u32 moved, u32 bias) noexcept {
        u8* const data = data_;
        const move* const moves = moves_.begin();
        move holder = moves[0];
        for (const u32 total = moves_.size(); at < end; at += stride) {
            const u32 offset = load<u32>(data + at), target = at - moved + bias + offset;
            if (((target - holder.start) & mask_of(offset)) >= holder.size) {
                const move* nearest = moves;
                for (u32 left = total; left > 1; left -= left / 2) {
                    nearest += nearest[left / 2].start <= target ? left / 2 : 0;
                }
                holder = *nearest;
                if (target - holder.start >= holder.size) continue;
            }
            store(data + at, offset + ((holder.distance - moved) & mask_of(offset)));
        }
    }

    bool fix() noexcept {
        u32 position = sections_.size() ? sections_[0].position : result_.size;
        for (u32 left = count(); left; --left) {
            const u64 gap = number();
            const std::string_view bytes = blob();
            const u32 room = result_.size - position;
            if (!need(gap <= room && bytes.size() <= room - gap, "a fix leaves the package")) return false;
            std::memcpy(data_ + position + gap, bytes.data(), bytes.size());
            position += static_cast<u32>(gap + bytes.size());
        }
        return need(rest_.empty(), "bytes follow its end");
    }

    bool passes(const char* fault) noexcept { return need(!fault, fault); }

    bool finish() {
        bool builds = false;
        for (const u8 flag : built_) builds |= flag != 0;
        running_hash idle, checksum(data_ + header::checked_from, result_.size - header::checked_from);
        // The checksum cannot run ahead into sections that are yet to be built.
        checker checks(result_, builds ? idle : checksum);
        const bool sound = builds ? passes(checks.check_content()) && build_indexes() && passes(checks.check_indexes())
                                  : passes(checks.check_all());
        const u64 named = load<u64>(patch_ + result_checksum);
        store(data_ + header::checksum, named);
        return sound && need(checksum.finish() == named, "it does not give the package that it names");
    }

    rows covered_by(const section& one) const noexcept {
        if (index_of(one) != none) return result_.family(result_.schema->indexes[index_of(one)].owner);
        return {number_of(result_.find(section_kind::paths)), 1};
    }

    u32 number_of(const section& one) const noexcept { return static_cast<u32>(&one - result_.sections.begin()); }

    bool build_indexes() {
        u64 work = 0;
        for (const section& one : result_.sections) {
            if (built_[number_of(one)]) work += result_.count_in(covered_by(one));
            if (!need(work <= limit_, "it asks for too much")) return false;
        }
        for (const section& one : result_.sections) {
            const rows covered = built_[number_of(one)] ? covered_by(one) : rows{};
            if (!covered.count) continue;
            const section* first = &result_.sections[covered.first];
            index_builder index;
            index.build(data_, *result_.schema, index_of(one), first, covered.count);
            if (!need(index.buckets == one.slot && index.count() == one.count,
                      "an index has another size than it says"))
                return false;
            index.write(data_, one, first->position);
            if (one.kind != section_kind::hash_slots) continue;
            const section& tags = result_.find(section_kind::hash_tags, one.id);
            if (built_[number_of(tags)]) index.write(data_, tags, first->position);
            built_[number_of(tags)] = false;
        }
        return true;
    }

    const image& base_;
    const u8* const patch_;
    const u64 limit_;
    std::string message_;  ///< Holds a fault that is not a literal.
    std::string_view schema_;
    list<section> sections_;
    list<u8> built_;
    list<piece> pieces_;
    list<move> moves_;
    bool any_moved_ = false;
    storage bytes_;
    u8* data_ = nullptr;
    schema_tables foreign_;
    image result_;
};

}  // namespace polyglot::detail::updates

#endif
