// Generated from schemas/entry.schema.json by scripts/validators.js.
// @ts-nocheck
"use strict";
export const validate = validate21;
export default validate21;
const schema6 = {"$schema":"http://json-schema.org/draft-07/schema#","title":"An entry of shard-lint's catalogue","type":"object","required":["type"],"properties":{"type":{"$ref":"#/definitions/text"},"library":{"$ref":"#/definitions/text"},"aliases":{"$ref":"#/definitions/texts"},"sections":{"type":"object","additionalProperties":{"type":"object","properties":{"type":{"$ref":"#/definitions/text"},"absent":{"type":"object"},"flat":{"$ref":"#/definitions/names"},"open":{}}}},"defaults":{"type":"object"},"derived":{"$ref":"#/definitions/texts"},"auto":{"$ref":"#/definitions/texts"},"classes":{"type":"object","additionalProperties":{"$ref":"#/definitions/class"}},"conversions":{"type":"object","additionalProperties":{"type":"array","items":{"type":"object","required":["from","to"],"properties":{"from":{"$ref":"#/definitions/names"},"to":{"$ref":"#/definitions/names"},"back":{"$ref":"#/definitions/names"},"pieces":{"$ref":"#/definitions/names"},"steps":{"type":"array","items":{"type":"array"}},"renumber":{},"group":{}}}}},"config":{"type":"object","properties":{"kinds":{"$ref":"#/definitions/texts"},"choices":{"$ref":"#/definitions/namesByKey"},"activations":{"$ref":"#/definitions/namesByKey"},"layerTypes":{"type":"object","properties":{"count":{"$ref":"#/definitions/text"},"also":{"$ref":"#/definitions/names"}},"additionalProperties":false},"rope":{"type":"object","properties":{"places":{"$ref":"#/definitions/names"},"also":{"$ref":"#/definitions/names"},"needs":{"$ref":"#/definitions/namesByKey"}},"additionalProperties":false},"multiples":{"type":"array","items":{"type":"object","properties":{"field":{"$ref":"#/definitions/text"},"of":{"$ref":"#/definitions/text"},"unless":{"$ref":"#/definitions/names"},"inUse":{"type":"boolean"}},"required":["field","of"],"additionalProperties":false}},"padRows":{"$ref":"#/definitions/text"},"ignoredBy":{"$ref":"#/definitions/namesByKey"},"ignoredWith":{"$ref":"#/definitions/namesByKey"}},"additionalProperties":false}},"additionalProperties":false,"definitions":{"text":{"type":"string"},"names":{"type":"array","items":{"$ref":"#/definitions/text"}},"namesByKey":{"type":"object","additionalProperties":{"$ref":"#/definitions/names"}},"texts":{"type":"object","additionalProperties":{"$ref":"#/definitions/text"}},"class":{"type":"object","additionalProperties":false,"properties":{"prefix":{"$ref":"#/definitions/text"},"loops":{"type":"object","additionalProperties":{"type":["string","integer"]}},"tensors":{"type":"array","items":{"type":"object","required":["name"],"additionalProperties":false,"properties":{"name":{"$ref":"#/definitions/text"},"shape":{"type":"array","items":{"type":["string","integer","null"]}},"if":{"$ref":"#/definitions/text"},"optional":{"type":"boolean"}}}},"parts":{"type":"array","items":{"type":"object","required":["at"],"properties":{"at":{"$ref":"#/definitions/text"},"section":{"$ref":"#/definitions/text"},"class":{"$ref":"#/definitions/text"},"auto":{"$ref":"#/definitions/text"},"if":{"$ref":"#/definitions/text"},"without":{"$ref":"#/definitions/names"}},"additionalProperties":{"$ref":"#/definitions/text"}}},"ties":{"type":"array","items":{"type":"object","required":["name","to"],"$ref":"#/definitions/texts"}},"unknown":{"type":"array","items":{"type":"object","required":["under"],"$ref":"#/definitions/texts"}},"convert":{"type":"array","items":{"type":"object","required":["rules"],"$ref":"#/definitions/texts"}},"ignoreMissing":{"$ref":"#/definitions/names"},"ignoreUnused":{"$ref":"#/definitions/names"}}}}};
const func2 = Object.prototype.hasOwnProperty;
const schema7 = {"type":"string"};

function validate22(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(typeof data !== "string"){
const err0 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "string"},message:"must be string"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
validate22.errors = vErrors;
return errors === 0;
}

const schema8 = {"type":"object","additionalProperties":{"$ref":"#/definitions/text"}};

function validate25(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(data && typeof data == "object" && !Array.isArray(data)){
for(const key0 in data){
if(!(validate22(data[key0], {instancePath:instancePath+"/" + key0.replace(/~/g, "~0").replace(/\//g, "~1"),parentData:data,parentDataProperty:key0,rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
}
else {
const err0 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
validate25.errors = vErrors;
return errors === 0;
}

const schema9 = {"type":"array","items":{"$ref":"#/definitions/text"}};

function validate29(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(Array.isArray(data)){
const len0 = data.length;
for(let i0=0; i0<len0; i0++){
if(!(validate22(data[i0], {instancePath:instancePath+"/" + i0,parentData:data,parentDataProperty:i0,rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
}
else {
const err0 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
validate29.errors = vErrors;
return errors === 0;
}

const schema10 = {"type":"object","additionalProperties":false,"properties":{"prefix":{"$ref":"#/definitions/text"},"loops":{"type":"object","additionalProperties":{"type":["string","integer"]}},"tensors":{"type":"array","items":{"type":"object","required":["name"],"additionalProperties":false,"properties":{"name":{"$ref":"#/definitions/text"},"shape":{"type":"array","items":{"type":["string","integer","null"]}},"if":{"$ref":"#/definitions/text"},"optional":{"type":"boolean"}}}},"parts":{"type":"array","items":{"type":"object","required":["at"],"properties":{"at":{"$ref":"#/definitions/text"},"section":{"$ref":"#/definitions/text"},"class":{"$ref":"#/definitions/text"},"auto":{"$ref":"#/definitions/text"},"if":{"$ref":"#/definitions/text"},"without":{"$ref":"#/definitions/names"}},"additionalProperties":{"$ref":"#/definitions/text"}}},"ties":{"type":"array","items":{"type":"object","required":["name","to"],"$ref":"#/definitions/texts"}},"unknown":{"type":"array","items":{"type":"object","required":["under"],"$ref":"#/definitions/texts"}},"convert":{"type":"array","items":{"type":"object","required":["rules"],"$ref":"#/definitions/texts"}},"ignoreMissing":{"$ref":"#/definitions/names"},"ignoreUnused":{"$ref":"#/definitions/names"}}};

function validate34(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(data && typeof data == "object" && !Array.isArray(data)){
for(const key0 in data){
if(!(func2.call(schema10.properties, key0))){
const err0 = {instancePath,schemaPath:"#/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key0},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
}
if(data.prefix !== undefined){
if(!(validate22(data.prefix, {instancePath:instancePath+"/prefix",parentData:data,parentDataProperty:"prefix",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data.loops !== undefined){
let data1 = data.loops;
if(data1 && typeof data1 == "object" && !Array.isArray(data1)){
for(const key1 in data1){
let data2 = data1[key1];
if((typeof data2 !== "string") && (!(((typeof data2 == "number") && (!(data2 % 1) && !isNaN(data2))) && (isFinite(data2))))){
const err1 = {instancePath:instancePath+"/loops/" + key1.replace(/~/g, "~0").replace(/\//g, "~1"),schemaPath:"#/properties/loops/additionalProperties/type",keyword:"type",params:{type: schema10.properties.loops.additionalProperties.type},message:"must be string,integer"};
if(vErrors === null){
vErrors = [err1];
}
else {
vErrors.push(err1);
}
errors++;
}
}
}
else {
const err2 = {instancePath:instancePath+"/loops",schemaPath:"#/properties/loops/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err2];
}
else {
vErrors.push(err2);
}
errors++;
}
}
if(data.tensors !== undefined){
let data3 = data.tensors;
if(Array.isArray(data3)){
const len0 = data3.length;
for(let i0=0; i0<len0; i0++){
let data4 = data3[i0];
if(data4 && typeof data4 == "object" && !Array.isArray(data4)){
if(data4.name === undefined){
const err3 = {instancePath:instancePath+"/tensors/" + i0,schemaPath:"#/properties/tensors/items/required",keyword:"required",params:{missingProperty: "name"},message:"must have required property '"+"name"+"'"};
if(vErrors === null){
vErrors = [err3];
}
else {
vErrors.push(err3);
}
errors++;
}
for(const key2 in data4){
if(!((((key2 === "name") || (key2 === "shape")) || (key2 === "if")) || (key2 === "optional"))){
const err4 = {instancePath:instancePath+"/tensors/" + i0,schemaPath:"#/properties/tensors/items/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key2},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err4];
}
else {
vErrors.push(err4);
}
errors++;
}
}
if(data4.name !== undefined){
if(!(validate22(data4.name, {instancePath:instancePath+"/tensors/" + i0+"/name",parentData:data4,parentDataProperty:"name",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data4.shape !== undefined){
let data6 = data4.shape;
if(Array.isArray(data6)){
const len1 = data6.length;
for(let i1=0; i1<len1; i1++){
let data7 = data6[i1];
if(((typeof data7 !== "string") && (!(((typeof data7 == "number") && (!(data7 % 1) && !isNaN(data7))) && (isFinite(data7))))) && (data7 !== null)){
const err5 = {instancePath:instancePath+"/tensors/" + i0+"/shape/" + i1,schemaPath:"#/properties/tensors/items/properties/shape/items/type",keyword:"type",params:{type: schema10.properties.tensors.items.properties.shape.items.type},message:"must be string,integer,null"};
if(vErrors === null){
vErrors = [err5];
}
else {
vErrors.push(err5);
}
errors++;
}
}
}
else {
const err6 = {instancePath:instancePath+"/tensors/" + i0+"/shape",schemaPath:"#/properties/tensors/items/properties/shape/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err6];
}
else {
vErrors.push(err6);
}
errors++;
}
}
if(data4.if !== undefined){
if(!(validate22(data4.if, {instancePath:instancePath+"/tensors/" + i0+"/if",parentData:data4,parentDataProperty:"if",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data4.optional !== undefined){
if(typeof data4.optional !== "boolean"){
const err7 = {instancePath:instancePath+"/tensors/" + i0+"/optional",schemaPath:"#/properties/tensors/items/properties/optional/type",keyword:"type",params:{type: "boolean"},message:"must be boolean"};
if(vErrors === null){
vErrors = [err7];
}
else {
vErrors.push(err7);
}
errors++;
}
}
}
else {
const err8 = {instancePath:instancePath+"/tensors/" + i0,schemaPath:"#/properties/tensors/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err8];
}
else {
vErrors.push(err8);
}
errors++;
}
}
}
else {
const err9 = {instancePath:instancePath+"/tensors",schemaPath:"#/properties/tensors/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err9];
}
else {
vErrors.push(err9);
}
errors++;
}
}
if(data.parts !== undefined){
let data10 = data.parts;
if(Array.isArray(data10)){
const len2 = data10.length;
for(let i2=0; i2<len2; i2++){
let data11 = data10[i2];
if(data11 && typeof data11 == "object" && !Array.isArray(data11)){
if(data11.at === undefined){
const err10 = {instancePath:instancePath+"/parts/" + i2,schemaPath:"#/properties/parts/items/required",keyword:"required",params:{missingProperty: "at"},message:"must have required property '"+"at"+"'"};
if(vErrors === null){
vErrors = [err10];
}
else {
vErrors.push(err10);
}
errors++;
}
for(const key3 in data11){
if(!((((((key3 === "at") || (key3 === "section")) || (key3 === "class")) || (key3 === "auto")) || (key3 === "if")) || (key3 === "without"))){
if(!(validate22(data11[key3], {instancePath:instancePath+"/parts/" + i2+"/" + key3.replace(/~/g, "~0").replace(/\//g, "~1"),parentData:data11,parentDataProperty:key3,rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
}
if(data11.at !== undefined){
if(!(validate22(data11.at, {instancePath:instancePath+"/parts/" + i2+"/at",parentData:data11,parentDataProperty:"at",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data11.section !== undefined){
if(!(validate22(data11.section, {instancePath:instancePath+"/parts/" + i2+"/section",parentData:data11,parentDataProperty:"section",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data11.class !== undefined){
if(!(validate22(data11.class, {instancePath:instancePath+"/parts/" + i2+"/class",parentData:data11,parentDataProperty:"class",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data11.auto !== undefined){
if(!(validate22(data11.auto, {instancePath:instancePath+"/parts/" + i2+"/auto",parentData:data11,parentDataProperty:"auto",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data11.if !== undefined){
if(!(validate22(data11.if, {instancePath:instancePath+"/parts/" + i2+"/if",parentData:data11,parentDataProperty:"if",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data11.without !== undefined){
if(!(validate29(data11.without, {instancePath:instancePath+"/parts/" + i2+"/without",parentData:data11,parentDataProperty:"without",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
}
else {
const err11 = {instancePath:instancePath+"/parts/" + i2,schemaPath:"#/properties/parts/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err11];
}
else {
vErrors.push(err11);
}
errors++;
}
}
}
else {
const err12 = {instancePath:instancePath+"/parts",schemaPath:"#/properties/parts/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err12];
}
else {
vErrors.push(err12);
}
errors++;
}
}
if(data.ties !== undefined){
let data19 = data.ties;
if(Array.isArray(data19)){
const len3 = data19.length;
for(let i3=0; i3<len3; i3++){
let data20 = data19[i3];
if(!(validate25(data20, {instancePath:instancePath+"/ties/" + i3,parentData:data19,parentDataProperty:i3,rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
if(data20 && typeof data20 == "object" && !Array.isArray(data20)){
for(const prop0 of schema10.properties.ties.items.required){
if(data20[prop0] === undefined){
const err13 = {instancePath:instancePath+"/ties/" + i3,schemaPath:"#/properties/ties/items/required",keyword:"required",params:{missingProperty: prop0},message:"must have required property '"+prop0+"'"};
if(vErrors === null){
vErrors = [err13];
}
else {
vErrors.push(err13);
}
errors++;
}
}
}
else {
const err14 = {instancePath:instancePath+"/ties/" + i3,schemaPath:"#/properties/ties/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err14];
}
else {
vErrors.push(err14);
}
errors++;
}
}
}
else {
const err15 = {instancePath:instancePath+"/ties",schemaPath:"#/properties/ties/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err15];
}
else {
vErrors.push(err15);
}
errors++;
}
}
if(data.unknown !== undefined){
let data21 = data.unknown;
if(Array.isArray(data21)){
const len4 = data21.length;
for(let i4=0; i4<len4; i4++){
let data22 = data21[i4];
if(!(validate25(data22, {instancePath:instancePath+"/unknown/" + i4,parentData:data21,parentDataProperty:i4,rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
if(data22 && typeof data22 == "object" && !Array.isArray(data22)){
if(data22.under === undefined){
const err16 = {instancePath:instancePath+"/unknown/" + i4,schemaPath:"#/properties/unknown/items/required",keyword:"required",params:{missingProperty: "under"},message:"must have required property '"+"under"+"'"};
if(vErrors === null){
vErrors = [err16];
}
else {
vErrors.push(err16);
}
errors++;
}
}
else {
const err17 = {instancePath:instancePath+"/unknown/" + i4,schemaPath:"#/properties/unknown/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err17];
}
else {
vErrors.push(err17);
}
errors++;
}
}
}
else {
const err18 = {instancePath:instancePath+"/unknown",schemaPath:"#/properties/unknown/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err18];
}
else {
vErrors.push(err18);
}
errors++;
}
}
if(data.convert !== undefined){
let data23 = data.convert;
if(Array.isArray(data23)){
const len5 = data23.length;
for(let i5=0; i5<len5; i5++){
let data24 = data23[i5];
if(!(validate25(data24, {instancePath:instancePath+"/convert/" + i5,parentData:data23,parentDataProperty:i5,rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
if(data24 && typeof data24 == "object" && !Array.isArray(data24)){
if(data24.rules === undefined){
const err19 = {instancePath:instancePath+"/convert/" + i5,schemaPath:"#/properties/convert/items/required",keyword:"required",params:{missingProperty: "rules"},message:"must have required property '"+"rules"+"'"};
if(vErrors === null){
vErrors = [err19];
}
else {
vErrors.push(err19);
}
errors++;
}
}
else {
const err20 = {instancePath:instancePath+"/convert/" + i5,schemaPath:"#/properties/convert/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err20];
}
else {
vErrors.push(err20);
}
errors++;
}
}
}
else {
const err21 = {instancePath:instancePath+"/convert",schemaPath:"#/properties/convert/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err21];
}
else {
vErrors.push(err21);
}
errors++;
}
}
if(data.ignoreMissing !== undefined){
if(!(validate29(data.ignoreMissing, {instancePath:instancePath+"/ignoreMissing",parentData:data,parentDataProperty:"ignoreMissing",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data.ignoreUnused !== undefined){
if(!(validate29(data.ignoreUnused, {instancePath:instancePath+"/ignoreUnused",parentData:data,parentDataProperty:"ignoreUnused",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
}
else {
const err22 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err22];
}
else {
vErrors.push(err22);
}
errors++;
}
validate34.errors = vErrors;
return errors === 0;
}

const schema11 = {"type":"object","additionalProperties":{"$ref":"#/definitions/names"}};

function validate56(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(data && typeof data == "object" && !Array.isArray(data)){
for(const key0 in data){
if(!(validate29(data[key0], {instancePath:instancePath+"/" + key0.replace(/~/g, "~0").replace(/\//g, "~1"),parentData:data,parentDataProperty:key0,rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
}
else {
const err0 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
validate56.errors = vErrors;
return errors === 0;
}


function validate21(data, {instancePath="", parentData, parentDataProperty, rootData=data}={}){
let vErrors = null;
let errors = 0;
if(data && typeof data == "object" && !Array.isArray(data)){
if(data.type === undefined){
const err0 = {instancePath,schemaPath:"#/required",keyword:"required",params:{missingProperty: "type"},message:"must have required property '"+"type"+"'"};
if(vErrors === null){
vErrors = [err0];
}
else {
vErrors.push(err0);
}
errors++;
}
for(const key0 in data){
if(!(func2.call(schema6.properties, key0))){
const err1 = {instancePath,schemaPath:"#/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key0},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err1];
}
else {
vErrors.push(err1);
}
errors++;
}
}
if(data.type !== undefined){
if(!(validate22(data.type, {instancePath:instancePath+"/type",parentData:data,parentDataProperty:"type",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data.library !== undefined){
if(!(validate22(data.library, {instancePath:instancePath+"/library",parentData:data,parentDataProperty:"library",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data.aliases !== undefined){
if(!(validate25(data.aliases, {instancePath:instancePath+"/aliases",parentData:data,parentDataProperty:"aliases",rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
}
if(data.sections !== undefined){
let data3 = data.sections;
if(data3 && typeof data3 == "object" && !Array.isArray(data3)){
for(const key1 in data3){
let data4 = data3[key1];
if(data4 && typeof data4 == "object" && !Array.isArray(data4)){
if(data4.type !== undefined){
if(!(validate22(data4.type, {instancePath:instancePath+"/sections/" + key1.replace(/~/g, "~0").replace(/\//g, "~1")+"/type",parentData:data4,parentDataProperty:"type",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data4.absent !== undefined){
let data6 = data4.absent;
if(!(data6 && typeof data6 == "object" && !Array.isArray(data6))){
const err2 = {instancePath:instancePath+"/sections/" + key1.replace(/~/g, "~0").replace(/\//g, "~1")+"/absent",schemaPath:"#/properties/sections/additionalProperties/properties/absent/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err2];
}
else {
vErrors.push(err2);
}
errors++;
}
}
if(data4.flat !== undefined){
if(!(validate29(data4.flat, {instancePath:instancePath+"/sections/" + key1.replace(/~/g, "~0").replace(/\//g, "~1")+"/flat",parentData:data4,parentDataProperty:"flat",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
}
else {
const err3 = {instancePath:instancePath+"/sections/" + key1.replace(/~/g, "~0").replace(/\//g, "~1"),schemaPath:"#/properties/sections/additionalProperties/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err3];
}
else {
vErrors.push(err3);
}
errors++;
}
}
}
else {
const err4 = {instancePath:instancePath+"/sections",schemaPath:"#/properties/sections/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err4];
}
else {
vErrors.push(err4);
}
errors++;
}
}
if(data.defaults !== undefined){
let data8 = data.defaults;
if(!(data8 && typeof data8 == "object" && !Array.isArray(data8))){
const err5 = {instancePath:instancePath+"/defaults",schemaPath:"#/properties/defaults/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err5];
}
else {
vErrors.push(err5);
}
errors++;
}
}
if(data.derived !== undefined){
if(!(validate25(data.derived, {instancePath:instancePath+"/derived",parentData:data,parentDataProperty:"derived",rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
}
if(data.auto !== undefined){
if(!(validate25(data.auto, {instancePath:instancePath+"/auto",parentData:data,parentDataProperty:"auto",rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
}
if(data.classes !== undefined){
let data11 = data.classes;
if(data11 && typeof data11 == "object" && !Array.isArray(data11)){
for(const key2 in data11){
if(!(validate34(data11[key2], {instancePath:instancePath+"/classes/" + key2.replace(/~/g, "~0").replace(/\//g, "~1"),parentData:data11,parentDataProperty:key2,rootData}))){
vErrors = vErrors === null ? validate34.errors : vErrors.concat(validate34.errors);
errors = vErrors.length;
}
}
}
else {
const err6 = {instancePath:instancePath+"/classes",schemaPath:"#/properties/classes/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err6];
}
else {
vErrors.push(err6);
}
errors++;
}
}
if(data.conversions !== undefined){
let data13 = data.conversions;
if(data13 && typeof data13 == "object" && !Array.isArray(data13)){
for(const key3 in data13){
let data14 = data13[key3];
if(Array.isArray(data14)){
const len0 = data14.length;
for(let i0=0; i0<len0; i0++){
let data15 = data14[i0];
if(data15 && typeof data15 == "object" && !Array.isArray(data15)){
for(const prop0 of schema6.properties.conversions.additionalProperties.items.required){
if(data15[prop0] === undefined){
const err7 = {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0,schemaPath:"#/properties/conversions/additionalProperties/items/required",keyword:"required",params:{missingProperty: prop0},message:"must have required property '"+prop0+"'"};
if(vErrors === null){
vErrors = [err7];
}
else {
vErrors.push(err7);
}
errors++;
}
}
if(data15.from !== undefined){
if(!(validate29(data15.from, {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/from",parentData:data15,parentDataProperty:"from",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data15.to !== undefined){
if(!(validate29(data15.to, {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/to",parentData:data15,parentDataProperty:"to",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data15.back !== undefined){
if(!(validate29(data15.back, {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/back",parentData:data15,parentDataProperty:"back",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data15.pieces !== undefined){
if(!(validate29(data15.pieces, {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/pieces",parentData:data15,parentDataProperty:"pieces",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data15.steps !== undefined){
let data20 = data15.steps;
if(Array.isArray(data20)){
const len1 = data20.length;
for(let i1=0; i1<len1; i1++){
if(!(Array.isArray(data20[i1]))){
const err8 = {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/steps/" + i1,schemaPath:"#/properties/conversions/additionalProperties/items/properties/steps/items/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err8];
}
else {
vErrors.push(err8);
}
errors++;
}
}
}
else {
const err9 = {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0+"/steps",schemaPath:"#/properties/conversions/additionalProperties/items/properties/steps/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err9];
}
else {
vErrors.push(err9);
}
errors++;
}
}
}
else {
const err10 = {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1")+"/" + i0,schemaPath:"#/properties/conversions/additionalProperties/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err10];
}
else {
vErrors.push(err10);
}
errors++;
}
}
}
else {
const err11 = {instancePath:instancePath+"/conversions/" + key3.replace(/~/g, "~0").replace(/\//g, "~1"),schemaPath:"#/properties/conversions/additionalProperties/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err11];
}
else {
vErrors.push(err11);
}
errors++;
}
}
}
else {
const err12 = {instancePath:instancePath+"/conversions",schemaPath:"#/properties/conversions/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err12];
}
else {
vErrors.push(err12);
}
errors++;
}
}
if(data.config !== undefined){
let data22 = data.config;
if(data22 && typeof data22 == "object" && !Array.isArray(data22)){
for(const key4 in data22){
if(!(func2.call(schema6.properties.config.properties, key4))){
const err13 = {instancePath:instancePath+"/config",schemaPath:"#/properties/config/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key4},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err13];
}
else {
vErrors.push(err13);
}
errors++;
}
}
if(data22.kinds !== undefined){
if(!(validate25(data22.kinds, {instancePath:instancePath+"/config/kinds",parentData:data22,parentDataProperty:"kinds",rootData}))){
vErrors = vErrors === null ? validate25.errors : vErrors.concat(validate25.errors);
errors = vErrors.length;
}
}
if(data22.choices !== undefined){
if(!(validate56(data22.choices, {instancePath:instancePath+"/config/choices",parentData:data22,parentDataProperty:"choices",rootData}))){
vErrors = vErrors === null ? validate56.errors : vErrors.concat(validate56.errors);
errors = vErrors.length;
}
}
if(data22.activations !== undefined){
if(!(validate56(data22.activations, {instancePath:instancePath+"/config/activations",parentData:data22,parentDataProperty:"activations",rootData}))){
vErrors = vErrors === null ? validate56.errors : vErrors.concat(validate56.errors);
errors = vErrors.length;
}
}
if(data22.layerTypes !== undefined){
let data26 = data22.layerTypes;
if(data26 && typeof data26 == "object" && !Array.isArray(data26)){
for(const key5 in data26){
if(!((key5 === "count") || (key5 === "also"))){
const err14 = {instancePath:instancePath+"/config/layerTypes",schemaPath:"#/properties/config/properties/layerTypes/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key5},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err14];
}
else {
vErrors.push(err14);
}
errors++;
}
}
if(data26.count !== undefined){
if(!(validate22(data26.count, {instancePath:instancePath+"/config/layerTypes/count",parentData:data26,parentDataProperty:"count",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data26.also !== undefined){
if(!(validate29(data26.also, {instancePath:instancePath+"/config/layerTypes/also",parentData:data26,parentDataProperty:"also",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
}
else {
const err15 = {instancePath:instancePath+"/config/layerTypes",schemaPath:"#/properties/config/properties/layerTypes/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err15];
}
else {
vErrors.push(err15);
}
errors++;
}
}
if(data22.rope !== undefined){
let data29 = data22.rope;
if(data29 && typeof data29 == "object" && !Array.isArray(data29)){
for(const key6 in data29){
if(!(((key6 === "places") || (key6 === "also")) || (key6 === "needs"))){
const err16 = {instancePath:instancePath+"/config/rope",schemaPath:"#/properties/config/properties/rope/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key6},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err16];
}
else {
vErrors.push(err16);
}
errors++;
}
}
if(data29.places !== undefined){
if(!(validate29(data29.places, {instancePath:instancePath+"/config/rope/places",parentData:data29,parentDataProperty:"places",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data29.also !== undefined){
if(!(validate29(data29.also, {instancePath:instancePath+"/config/rope/also",parentData:data29,parentDataProperty:"also",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data29.needs !== undefined){
if(!(validate56(data29.needs, {instancePath:instancePath+"/config/rope/needs",parentData:data29,parentDataProperty:"needs",rootData}))){
vErrors = vErrors === null ? validate56.errors : vErrors.concat(validate56.errors);
errors = vErrors.length;
}
}
}
else {
const err17 = {instancePath:instancePath+"/config/rope",schemaPath:"#/properties/config/properties/rope/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err17];
}
else {
vErrors.push(err17);
}
errors++;
}
}
if(data22.multiples !== undefined){
let data33 = data22.multiples;
if(Array.isArray(data33)){
const len2 = data33.length;
for(let i2=0; i2<len2; i2++){
let data34 = data33[i2];
if(data34 && typeof data34 == "object" && !Array.isArray(data34)){
for(const prop1 of schema6.properties.config.properties.multiples.items.required){
if(data34[prop1] === undefined){
const err18 = {instancePath:instancePath+"/config/multiples/" + i2,schemaPath:"#/properties/config/properties/multiples/items/required",keyword:"required",params:{missingProperty: prop1},message:"must have required property '"+prop1+"'"};
if(vErrors === null){
vErrors = [err18];
}
else {
vErrors.push(err18);
}
errors++;
}
}
for(const key7 in data34){
if(!((((key7 === "field") || (key7 === "of")) || (key7 === "unless")) || (key7 === "inUse"))){
const err19 = {instancePath:instancePath+"/config/multiples/" + i2,schemaPath:"#/properties/config/properties/multiples/items/additionalProperties",keyword:"additionalProperties",params:{additionalProperty: key7},message:"must NOT have additional properties"};
if(vErrors === null){
vErrors = [err19];
}
else {
vErrors.push(err19);
}
errors++;
}
}
if(data34.field !== undefined){
if(!(validate22(data34.field, {instancePath:instancePath+"/config/multiples/" + i2+"/field",parentData:data34,parentDataProperty:"field",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data34.of !== undefined){
if(!(validate22(data34.of, {instancePath:instancePath+"/config/multiples/" + i2+"/of",parentData:data34,parentDataProperty:"of",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data34.unless !== undefined){
if(!(validate29(data34.unless, {instancePath:instancePath+"/config/multiples/" + i2+"/unless",parentData:data34,parentDataProperty:"unless",rootData}))){
vErrors = vErrors === null ? validate29.errors : vErrors.concat(validate29.errors);
errors = vErrors.length;
}
}
if(data34.inUse !== undefined){
if(typeof data34.inUse !== "boolean"){
const err20 = {instancePath:instancePath+"/config/multiples/" + i2+"/inUse",schemaPath:"#/properties/config/properties/multiples/items/properties/inUse/type",keyword:"type",params:{type: "boolean"},message:"must be boolean"};
if(vErrors === null){
vErrors = [err20];
}
else {
vErrors.push(err20);
}
errors++;
}
}
}
else {
const err21 = {instancePath:instancePath+"/config/multiples/" + i2,schemaPath:"#/properties/config/properties/multiples/items/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err21];
}
else {
vErrors.push(err21);
}
errors++;
}
}
}
else {
const err22 = {instancePath:instancePath+"/config/multiples",schemaPath:"#/properties/config/properties/multiples/type",keyword:"type",params:{type: "array"},message:"must be array"};
if(vErrors === null){
vErrors = [err22];
}
else {
vErrors.push(err22);
}
errors++;
}
}
if(data22.padRows !== undefined){
if(!(validate22(data22.padRows, {instancePath:instancePath+"/config/padRows",parentData:data22,parentDataProperty:"padRows",rootData}))){
vErrors = vErrors === null ? validate22.errors : vErrors.concat(validate22.errors);
errors = vErrors.length;
}
}
if(data22.ignoredBy !== undefined){
if(!(validate56(data22.ignoredBy, {instancePath:instancePath+"/config/ignoredBy",parentData:data22,parentDataProperty:"ignoredBy",rootData}))){
vErrors = vErrors === null ? validate56.errors : vErrors.concat(validate56.errors);
errors = vErrors.length;
}
}
if(data22.ignoredWith !== undefined){
if(!(validate56(data22.ignoredWith, {instancePath:instancePath+"/config/ignoredWith",parentData:data22,parentDataProperty:"ignoredWith",rootData}))){
vErrors = vErrors === null ? validate56.errors : vErrors.concat(validate56.errors);
errors = vErrors.length;
}
}
}
else {
const err23 = {instancePath:instancePath+"/config",schemaPath:"#/properties/config/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err23];
}
else {
vErrors.push(err23);
}
errors++;
}
}
}
else {
const err24 = {instancePath,schemaPath:"#/type",keyword:"type",params:{type: "object"},message:"must be object"};
if(vErrors === null){
vErrors = [err24];
}
else {
vErrors.push(err24);
}
errors++;
}
validate21.errors = vErrors;
return errors === 0;
}

