/** The writing system of each code point, by which some tokenizers split text. */
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { tensorOf } from "../elements.ts";

/** In the order of ICU's codes, up to Unicode 14, which every host knows. "-" has no characters. */
const SCRIPTS = `Zyyy Zinh Arab Armn Beng Bopo Cher Copt Cyrl Dsrt Deva Ethi Geor Goth Grek Gujr Guru
  Hani Hang Hebr Hira Knda Kana Khmr Laoo Latn Mlym Mong Mymr Ogam Ital Orya Runr Sinh
  Syrc Taml Telu Thaa Thai Tibt Cans Yiii Tglg Hano Buhd Tagb Brai Cprt Limb Linb Osma
  Shaw Tale Ugar - Bugi Glag Khar Sylo Talu Tfng Xpeo Bali Batk - Brah Cham - - - -
  Egyp - - - Hmng Hung - Java Kali - - Lepc Lina Mand - Mero Nkoo Orkh Perm Phag Phnx
  Plrd - - - - - - Vaii - Xsux - - Cari - Lana Lyci Lydi Olck Rjng Saur Sgnw Sund -
  Mtei Armi Avst Cakm - Kthi Mani Phli Phlp - Prti Samr Tavt - - Bamu Lisu - Sarb Bass
  Dupl Elba Gran - - Mend Merc Narb Nbat Palm Sind Wara - - Mroo Nshu Shrd Sora Takr
  Tang - Hluw Khoj Tirh Aghb Mahj Ahom Hatr Modi Mult Pauc Sidd Adlm Bhks Marc Newa
  Osge - - - Gonm Soyo Zanb Dogr Gong Maka Medf Rohg Sogd Sogo Elym Hmnp Nand Wcho
  Chrs Diak Kits Yezi Cpmn Ougr Tnsa Toto Vith`;
const UNKNOWN = 103;

let pattern: RegExp | undefined;

function scriptOf(codePoint: number): number {
  if (codePoint < 0 || codePoint > 0x10ffff) return -1;
  pattern ??= new RegExp(
    SCRIPTS.split(/\s+/)
      .map((name) => (name === "-" ? "([])" : `(\\p{sc=${name}})`))
      .join("|"),
    "u",
  );
  const groups = pattern.exec(String.fromCodePoint(codePoint));
  return groups ? groups.findLastIndex(Boolean) - 1 : UNKNOWN;
}

export const scriptKernels: Implementations = {
  UnicodeScript: implement(([x]) => [
    tensorOf("int32", x.shape, x.host<Int32Array>().map(scriptOf)),
  ]),
};
