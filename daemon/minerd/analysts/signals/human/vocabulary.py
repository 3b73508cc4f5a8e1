"""Common words, by the part that they play. None of them names a subject or implies advice."""


def _words(text: str) -> dict[str, None]:
    """They keep their order, and are quick to look up."""
    return dict.fromkeys(text.split())


# These say nothing of what a sentence is about.
GRAMMAR = _words("""
a about above actually after again ah ahead all already alright also always am an and another any
anything anyway are arent as at back be because been before being below bit both btw but by can cant
change changes continue cool could did didnt do does doesnt doing done dont each either else even
ever every everything exactly fine first for forget forgot from get give go going good got great
guess had has have havent help here hey hi hm hmm how i id if ill im in instead into is isnt it its
itself ive just kind know last later let lets like little lol look maybe me more most much must my
need needs never next nice no nope not nothing now of off oh ok okay on once one only or other our
out over own perfect please pls plz probably proceed quick quickly really remember right same
second see sense should shouldnt so some something sorry sounds still such sure take than thank
thanks that thats the their them then there theres these they thing things think this those
though three through to too try two u until up us very via wait want wanted was wasnt way
we well were what whats when whenever
where whether which while who why will with without wonder wont would yeah yep yes yet you youre
your yourself damn dude fuck fucking shit stuff wtf aber auch auf aus bitte das dem den der die du
ein eine einen es für hast ich ist ja kannst mal mit nein nicht noch und von wir zu al con de del el
en eso esto favor la las lo los para por puedes que se sí te un una avec ce cest dans des est et je
le les ne non oui pas peux plaît pour stp sur tu une com da isso não os pode sim um uma você che di
il per puoi в да и из к как можешь на не нет по пожалуйста с ты что это я 下 願 欲 何 今 私 僕 方 時
事 思 言 見 教 次 続 進 全 他 後 前 中 上 的 感 気 良 行 件 来 分 頂 無 際 等 度 一旦 一度 一応 再度
今回 今後 今度 以下 以上 全部 大丈夫 了解 必要 場合 内容 現在 現状 状態 自分 必 常 毎回 絶対 本当
変更 回 最初 最後 部分 可能 出来 先 忘 オッケー 그 이 저 좀 네 응 다시 이제 그리고 해 해줘 해주세요
주세요 줘 항상 절대
""")
# These fit nearly any request or complaint about code, so they tell half as much as another word.
VAGUE = _words("""
add answer apply ask bad break broke broken call case check code correct create delete double ensure
error explain fail file find finish fix follow happen implement incorrect issue keep
leave line make mean miss move new old option part point problem put question remove run said say
seem set show start step stop tell time told understand update use work wrong falsch funktioniert
immer mach funciona sigue haz errado marche fonctionne toujours fais работает неправильно сделай
修正 確認 対応 実装 追加 作成 削除 実行 使用 更新 問題 作業 説明 開始 完了 エラー ファイル コード
チェック 修改 修复 检查 添加 实现 运行 问题 文件 代码 错误 删除 继续 수정 확인 추가 삭제 실행 파일
코드 문제
""")
# A clause that opens with one of these asks for something.
VERBS = _words("""
abort accept activate adapt add address adjust align allow amend analyse analyze answer append apply
archive ask assess assume attach audit avoid backport base be begin benchmark bring build bump call
cancel capture change check checkout cherry-pick choose cite clarify clean cleanup clear clone close
collect combine comment commit compare compile complete configure confirm connect consider
consolidate continue convert copy cover create cut debug decide dedupe define delegate delete deploy
describe design diagnose diff dig disable discard discuss dispatch do document double double-check
download draft drop dump edit enable ensure evaluate examine execute expand explain explore export
expose extend extract fetch figure file fill find finish fix flag focus fold follow force force-push
fork format gather generate get give go grab grep group handle hide highlight ignore implement
import improve include increase inline inspect install integrate investigate iterate keep kill label
land launch leave let link lint list load log look loop make mark match measure mention merge
migrate mirror mock modify monitor move name note open optimise optimize organize output pass paste
pause perform pick pin ping place plan point polish poll post prefer prepare preserve print proceed
produce profile proofread propose prove provide prune publish pull push put raise re-read re-review
re-run read rebase rebuild recheck record redeploy redo reduce refactor refer reference refine
refresh regenerate reinstall release reload remember remind remove rename render reorder repeat
rephrase replace reply report reproduce request rerun research reset resolve respect respond restart
restore resume retry return reuse revert review revise rework rewrite run save scan screenshot
search see send separate set setup share ship shorten show simplify skip sort spawn speak spin split
squash stage start stash stay stick stop store strip submit suggest summarise summarize switch sync
tag take talk tell test think tidy trace track translate treat triage trigger trim try turn
typecheck undo uninstall update upgrade upload use validate verify view wait walk watch wire work
wrap write
annotate approve assign bundle count edit escape filter flatten hardcode index join lock
normalise normalize notify parse patch reopen rollback schedule seed sign sketch tail touch unify
""")
# Chinese has no spaces to show where these end, so they are cut out of the text.
CHINESE_GRAMMAR = _words("""
一下 一个 这个 那个 然后 并且 可以 不要 记得 务必 帮我 給我 给我 现在 已经 应该 需要 什么 怎么 之后
之前 的 了 请 請 把 吗 嗎 吧 呢 啊 你 我 是 在 和 并 再 先 也 都 就 又 还 别
""")
# Korean joins these to the word before them.
KOREAN_ENDINGS = _words("""
해주세요 하세요 해줘 하고 해서 하지 으로 에서 해 을 를 은 는 이 가 에 도 로
""")
# Each word stands for the first of its line. To say that a thing fails is to ask for its fix.
# Japanese writes a loan word in either script.
SYNONYMS = """
make add create generate open raise write 作成 作 追加 書 出 添加 创建 추가
remove delete drop 削除 消 删除 삭제
fix repair resolve solve fail failure error broken 修正 直 失敗 落 エラー 修改 修复 错误 수정
run execute rerun re-run 実行 走 运行 실행
check verify confirm recheck double-check 確認 チェック 检查 확인
docs doc documentation ドキュメント
address 対応 反映
branch ブランチ
build ビルド
comment コメント
commit コミット
deploy デプロイ
description 説明文 概要
feedback フィードバック 指摘
issue イシュー
lint リント
merge マージ
new 新 新規
pr プルリク プルリクエスト
pull プル
push プッシュ
rebase リベース
release リリース
reply 返信 返事
review レビュー
test テスト
update 更新 アップデート
use 使 使用 利用
""".strip().split("\n")
