;; Tests sixteen bytes at a time, for values of 8, 16 or 32 bits. `npm run bundle` assembles it into src/generated/.
;; With the top bit of each value cleared, an addition cannot carry into the next value, so one loop serves all widths.
(module
  (import "scan" "memory" (memory 1 65536 shared))

  ;; The number of values that are not zero, or -1 if one may be NaN or infinite.
  ;; The range is a positive multiple of sixteen bytes. Each mask repeats to fill 32 bits.
  (func (export "countNonZero")
    (param $at i32) (param $end i32)
    (param $topBit i32)
    (param $countedTopBit i32) ;; The top bit where it is no sign, and otherwise zero.
    (param $headroom i32)      ;; What takes the least magnitude that is not finite up to the top bit.
    (result i32)
    (local $top v128) (local $rest v128) (local $counted v128) (local $lift v128)
    (local $values v128) (local $low v128) (local $lifted v128) (local $count i32)

    (local.set $top (i32x4.splat (local.get $topBit)))
    (local.set $rest (v128.not (local.get $top)))
    (local.set $counted (i32x4.splat (local.get $countedTopBit)))
    (local.set $lift (i32x4.splat (local.get $headroom)))

    (loop $next
      (local.set $values (v128.load (local.get $at)))
      (local.set $low (v128.and (local.get $values) (local.get $rest)))
      (local.set $lifted (v128.or (local.get $lifted) (i32x4.add (local.get $low) (local.get $lift))))
      ;; Adding all ones to the low bits reaches the top bit unless they are zero.
      (local.set $count
        (i32.add (local.get $count)
          (i32.popcnt (i8x16.bitmask
            (v128.and (local.get $top)
              (v128.or (i32x4.add (local.get $low) (local.get $rest))
                       (v128.and (local.get $values) (local.get $counted))))))))
      (br_if $next (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))

    (select (i32.const -1) (local.get $count) (v128.any_true (v128.and (local.get $lifted) (local.get $top))))))
